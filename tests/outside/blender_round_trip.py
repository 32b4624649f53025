"""Imports glTF files into Blender, exports each again, and prints what Blender found in it.

Usage: python blender_round_trip.py OUT_FOLDER FILE...  (with the bpy package installed)
"""

import json
import sys
from pathlib import Path

import bpy


def round_trip(source: Path, folder: Path) -> dict[str, object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(source), disable_bone_shape=True)
    objects = list(bpy.context.scene.objects)
    found: dict[str, object] = {
        "triangles": {it.name: len(it.data.polygons) for it in objects if it.type == "MESH"},
        "armatures": sum(it.type == "ARMATURE" for it in objects),
        "actions": len(bpy.data.actions),
    }
    target = folder / f"{source.stem}.glb"
    bpy.ops.export_scene.gltf(filepath=str(target), export_all_influences=True)
    return found


if __name__ == "__main__":
    for name in sys.argv[2:]:
        print("FOUND", json.dumps(round_trip(Path(name), Path(sys.argv[1]))))
