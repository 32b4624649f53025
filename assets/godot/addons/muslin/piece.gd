extends RefCounted
## One fitted piece: what its file says about it, and its nodes under a wearer's skeleton.

const Binding := preload("binding.gd")
const Joints := preload("joints.gd")
const Surface := preload("surface.gd")
const Wearer := preload("wearer.gd")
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
## Patterns of the body's meshes or materials that are not drawn while it is worn.
var replaces: PackedStringArray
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


## Hangs its meshes on the wearer's skeleton. False, with an error and no change, if it cannot be
## worn. `skin` is the body's, and `hinges` gives what it wrinkles at, or null if it is not to.
func attach(wearer: Wearer, skin: Surface, hinges: Callable) -> bool:
	var root := _scene.instantiate()
	instances.assign(root.find_children("*", "MeshInstance3D", true, false))
	var fault := _read_wear()
	if fault.is_empty():
		fault = _bind(root, wearer)
	root.free()
	if not fault.is_empty():
		push_error("%s: %s" % [_scene.resource_path, fault])
		return false

	skin.take_rest_weights(_wear.get("body_morphs", {}))
	surface = Surface.new(instances, wearer, skin.scale(), _wear.get("skin_word", "skin"))
	surface.is_cut = _wear.get("stuff") != "held"
	for instance in instances:
		surface.take_rest_weights(_extras(instance).get("morphs", {}))
	if _wear.get("stuff", "cloth") == "cloth" and hinges.call() != null:
		cloth = Cloth.new(instances, wearer, hinges.call(), _wear)
	surface.take_meshes_as_whole()
	return true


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
	replaces = _wear.get("replaces", [])
	if _wear.has("mask") and not _wear.get("sheer", false) and _wear.get("stuff") != "held":
		var stored: Dictionary = _wear["mask"]
		mask = {"id": _scene.get_instance_id(), "covers": stored.covers, "keeps": stored.keeps}
	return ""


## Moves its meshes from their own scene to the wearer. Returns why it cannot, or nothing.
func _bind(root: Node, wearer: Wearer) -> String:
	var skeletons := root.find_children("*", "Skeleton3D", true, false)
	var own: Skeleton3D = null if skeletons.is_empty() else skeletons[0]
	var joints := Joints.new()
	var rests: Array[Transform3D] = []
	if own != null:
		rests = Wearer.rests_of(own, Wearer.relative_transform(own, root))
		joints.add_bones(own, rests)
	else:
		joints.add_listed(_wear.get("body_bones", []))
	wearer.calibrate(joints)

	var binding := Binding.new(wearer, joints)
	var ridden: Dictionary[MeshInstance3D, int] = {}
	for instance in instances:
		if instance.skin == null:
			ridden[instance] = binding.ridden_bone(
				_bone_ridden(instance), _wear.get("stuff") == "hair"
			)
	if ridden.size() < instances.size():
		binding.pair_garment(own, rests, Wearer.weighted_bones(instances, own))
	if not binding.fault.is_empty():
		return binding.fault
	if not binding.doubt.is_empty():
		push_warning("%s: %s" % [_scene.resource_path, binding.doubt])

	if ridden.size() < instances.size():
		binding.add_own_bones(own)
	for instance in instances:
		var world_from_mesh := Wearer.relative_transform(instance, root)
		instance.owner = null
		instance.get_parent().remove_child(instance)
		if ridden.has(instance):
			var attachment := BoneAttachment3D.new()
			attachment.bone_name = wearer.skeleton.get_bone_name(ridden[instance])
			attachment.add_child(instance)
			instance.transform = wearer.rests[ridden[instance]].affine_inverse() * world_from_mesh
			_nodes.append(attachment)
		else:
			instance.skin = binding.rebound(instance.skin, own)
			instance.transform = Transform3D.IDENTITY
			instance.skeleton = ^".."
			_nodes.append(instance)
		wearer.skeleton.add_child(_nodes[-1])
	return ""


static func _extras(instance: MeshInstance3D) -> Dictionary:
	var extras: Dictionary = instance.get_meta("extras", {})
	return extras.get("muslin", {})


## The bone that a mesh with no skin rides: the one that it names, or else the one it hangs on.
static func _bone_ridden(instance: MeshInstance3D) -> String:
	var attachment := instance.get_parent() as BoneAttachment3D
	var hung_on := attachment.bone_name if attachment != null else ""
	return Joints.as_imported(_extras(instance).get("rides", hung_on))
