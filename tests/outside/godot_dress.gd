extends SceneTree
## Follows the steps in res://steps.json with the add-on, and prints a line of JSON after each: what
## is worn, the triangles drawn, and where each worn vertex is in one frame of a clip.
## Usage: godot --headless --path PROJECT -s godot_dress.gd

const Dresser := preload("res://addons/muslin/dresser.gd")


func _initialize() -> void:
	_run()


func _run() -> void:
	var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://steps.json"))
	var body: Node3D = (load(plan.body) as PackedScene).instantiate()
	var dresser := Dresser.new()
	body.add_child(dresser)
	root.add_child(body)
	await process_frame
	var player: AnimationPlayer = body.find_children("*", "AnimationPlayer", true, false)[0]
	for step: String in plan.steps:
		var started := Time.get_ticks_usec()
		if step.begins_with("res://"):
			dresser.put_on(load(step))
		else:
			dresser.take_off(step)
		var milliseconds := (Time.get_ticks_usec() - started) / 1000.0
		var result := {"milliseconds": milliseconds, "worn": {}, "drawn": {}}
		# The piece may have brought bones that the clip has keys for.
		player.play(plan.clip)
		player.seek(plan.seconds, true)
		player.pause()
		await process_frame
		await process_frame
		dresser.wash(Color(0, 1, 0, 0.5))
		dresser.dye_hair(Color.RED)
		result.triangles = dresser.triangle_count()
		var skeleton: Skeleton3D = body.find_children("*", "Skeleton3D", true, false)[0]
		result.bones = range(skeleton.get_bone_count()).map(skeleton.get_bone_name)
		for piece in dresser.worn():
			result.worn[piece] = []
			result.drawn[piece] = _how_drawn(dresser.meshes_of(piece)[0])
			for instance in dresser.meshes_of(piece):
				for vertex in _posed(instance):
					result.worn[piece].append([vertex.x, vertex.y, vertex.z])
		print("STEP ", JSON.stringify(result, "", false))
	quit()


## How many coarser levels a mesh has, and the lines that its shader starts with, if it has one.
func _how_drawn(instance: MeshInstance3D) -> Dictionary:
	var surface := RenderingServer.mesh_get_surface(instance.mesh.get_rid(), 0)
	var material := instance.get_active_material(0) as ShaderMaterial
	var compiles := material != null and not material.shader.get_shader_uniform_list().is_empty()
	var defines := material.shader.code.get_slice("//", 0) if compiles else ""
	return {"lods": surface.get("lods", []).size(), "defines": defines}


## With no display nothing is skinned, so this does what the renderer would with the same nodes.
func _posed(instance: MeshInstance3D) -> PackedVector3Array:
	var arrays := instance.mesh.surface_get_arrays(0)
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var plain := vertices.duplicate()
	for shape in instance.get_blend_shape_count():
		var shaped: PackedVector3Array = instance.mesh.surface_get_blend_shape_arrays(0)[shape][0]
		for vertex in vertices.size():
			vertices[vertex] += (
				(shaped[vertex] - plain[vertex]) * instance.get_blend_shape_value(shape)
			)
	if instance.get_skin_reference() == null:
		return instance.global_transform * vertices
	var skeleton: Skeleton3D = instance.get_node(instance.skeleton)
	for vertex in vertices.size():
		var sum := Vector3.ZERO
		for slot in range(4 * vertex, 4 * vertex + 4):
			var bind: int = arrays[Mesh.ARRAY_BONES][slot]
			var bone := skeleton.find_bone(instance.skin.get_bind_name(bind))
			var matrix := skeleton.get_bone_global_pose(bone) * instance.skin.get_bind_pose(bind)
			sum += matrix * vertices[vertex] * arrays[Mesh.ARRAY_WEIGHTS][slot]
		vertices[vertex] = instance.global_transform * sum
	return vertices
