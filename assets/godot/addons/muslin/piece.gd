extends RefCounted
## One fitted piece: what its file says about it, and its nodes under a wearer's skeleton.

const Surface := preload("surface.gd")
const Cloth := preload("cloth/cloth.gd")
const Hinges := preload("cloth/hinges.gd")

## The newest version of `extras.muslin` that this add-on reads.
const VERSION := 1
const UNDRAWN_SLOTS: Array[String] = ["amulet", "ring"]
const SLOT_ALIASES: Dictionary[String, String] = {
	"helmet": "head", "body": "chest", "gloves": "hands", "boots": "feet"
}

var name: String
var places: PackedStringArray
## Its `covers` and `keeps`, and an `id` for caches; empty if it hides nothing.
var mask: Dictionary
var instances: Array[MeshInstance3D] = []
var surface: Surface
## Null for what does not wrinkle.
var cloth: Cloth

var _scene: PackedScene
var _wear: Dictionary
## What it added to the skeleton: a garment's meshes, or an attachment for each side.
var _nodes: Array[Node3D] = []


func _init(scene: PackedScene) -> void:
	_scene = scene
	name = scene.resource_path.get_file().get_basename()


## Hangs its meshes on the skeleton. False, with an error and no change, if it cannot be worn.
## With no `hinges` it neither wrinkles nor billows.
func attach(
	skeleton: Skeleton3D, world_from_skeleton: Transform3D, scale: float, hinges: Hinges
) -> bool:
	var root := _scene.instantiate()
	instances.assign(root.find_children("*", "MeshInstance3D", true, false))
	var fault := _read_wear()
	for instance in instances:
		var bone := _bone_ridden(instance)
		if fault.is_empty() and not bone.is_empty() and skeleton.find_bone(bone) < 0:
			fault = 'rides the bone "%s", which the body lacks' % bone
	if fault.is_empty():
		for instance in instances:
			_move(instance, root, skeleton, world_from_skeleton)
		if hinges != null and _wear.get("stuff", "cloth") == "cloth":
			cloth = Cloth.new(instances, skeleton, hinges, _wear)
		var skin_word: String = _wear.get("skin_word", "skin")
		surface = Surface.new(instances, skeleton, world_from_skeleton, scale, skin_word)
		surface.is_cut = _wear.get("stuff") != "held"
	else:
		push_error("%s: %s" % [_scene.resource_path, fault])
	root.free()
	return fault.is_empty()


## Call it once a piece of the same name has come off.
func name_nodes() -> void:
	for node in _nodes:
		node.name = name


func detach() -> void:
	for node in _nodes:
		node.get_parent().remove_child(node)
		node.queue_free()


func fills(slot: String) -> bool:
	return Array(places).any(func(place: String) -> bool: return place.get_slice("/", 0) == slot)


func shares_a_place_with(other: RefCounted) -> bool:
	return Array(places).any(func(place: String) -> bool: return place in other.get("places"))


func is_drawn() -> bool:
	return not UNDRAWN_SLOTS.any(fills)


func is_helmet() -> bool:
	return fills("head") and _wear.get("stuff") != "hair" and not _wear.get("sheer", false)


## Gives each of its blend shapes the weight of the body's with that name.
func follow_blend_shapes(body: Array[MeshInstance3D]) -> void:
	for instance in instances:
		for index in instance.get_blend_shape_count():
			var shape := (instance.mesh as ArrayMesh).get_blend_shape_name(index)
			for source in body:
				var found := source.find_blend_shape_by_name(shape)
				if found >= 0:
					instance.set_blend_shape_value(index, source.get_blend_shape_value(found))
					break


## Why it cannot be worn, or nothing.
func _read_wear() -> String:
	for instance in instances:
		_wear.merge(_extras(instance))
	if _wear.is_empty():
		return "is not a piece that Muslin fitted, or was imported by a Godot older than 4.4"
	if _wear.get("version", VERSION) > VERSION:
		return "was written by a newer Muslin; update the add-on"
	for place: String in _wear.get("places", []):
		var slot := place.get_slice("/", 0)
		places.append("%s/%s" % [SLOT_ALIASES.get(slot, slot), place.get_slice("/", 1)])
	if _wear.has("mask") and not _wear.get("sheer", false) and _wear.get("stuff") != "held":
		var stored: Dictionary = _wear["mask"]
		mask = {"id": _scene.get_instance_id(), "covers": stored.covers, "keeps": stored.keeps}
	return ""


func _move(
	instance: MeshInstance3D, root: Node, skeleton: Skeleton3D, world_from_skeleton: Transform3D
) -> void:
	var world_from_mesh := Surface.relative_transform(instance, root)
	var bone := _bone_ridden(instance)
	if instance.skin != null:
		var own := instance.get_node(instance.skeleton) as Skeleton3D
		instance.skin = _rebound(instance.skin, own, skeleton)
	instance.owner = null
	instance.get_parent().remove_child(instance)
	var node: Node3D = instance
	if bone.is_empty():
		instance.transform = Transform3D.IDENTITY
		instance.skeleton = ^".."
	else:
		var attachment := BoneAttachment3D.new()
		attachment.bone_name = bone
		attachment.add_child(instance)
		var rest := world_from_skeleton * skeleton.get_bone_global_rest(skeleton.find_bone(bone))
		instance.transform = rest.affine_inverse() * world_from_mesh
		node = attachment
	skeleton.add_child(node)
	_nodes.append(node)


## A bone that the wearer lacks, such as a skirt's, follows its nearest ancestor that it has.
static func _rebound(skin: Skin, own: Skeleton3D, wearer: Skeleton3D) -> Skin:
	var rebound := Skin.new()
	for bind in skin.get_bind_count():
		var bone := Surface.bone_of_bind(skin, bind, own)
		var pose := skin.get_bind_pose(bind)
		while bone >= 0 and wearer.find_bone(own.get_bone_name(bone)) < 0:
			pose = own.get_bone_rest(bone) * pose
			bone = own.get_bone_parent(bone)
		var bone_name := own.get_bone_name(bone) if bone >= 0 else wearer.get_bone_name(0)
		rebound.add_named_bind(bone_name, pose)
	return rebound


static func _extras(instance: MeshInstance3D) -> Dictionary:
	var extras: Dictionary = instance.get_meta("extras", {})
	return extras.get("muslin", {})


## As the importer spells it.
static func _bone_ridden(instance: MeshInstance3D) -> String:
	var bone: String = _extras(instance).get("rides", "")
	return bone.replace(":", "_").replace("/", "_")
