extends RefCounted
## The skeleton of a character, in the world that Muslin fitted its pieces in.
##
## That world is the body's file at rest, in metres. The file may be in another unit, and the
## importer may have given the skeleton another rest, so the first piece worn is used to find it.

const Joints := preload("joints.gd")

## A metre, a centimetre, a millimetre, a decimetre, an inch and a foot, in metres.
const UNITS: Array[float] = [1.0, 0.01, 0.001, 0.1, 0.0254, 0.3048]

var skeleton: Skeleton3D
## The meshes that the body came with.
var instances: Array[MeshInstance3D]
## How many bones the body came with. Any after those were brought by pieces.
var body_bone_count: int
var world_from_skeleton: Transform3D
## For each bone, its matrix to the world at rest.
var rests: Array[Transform3D] = []
var joints: Joints

var _body: Node3D
var _is_calibrated := false


func _init(body: Node3D, body_skeleton: Skeleton3D) -> void:
	_body = body
	skeleton = body_skeleton
	body_bone_count = skeleton.get_bone_count()
	instances.assign(body.find_children("*", "MeshInstance3D", true, false))
	_take_world(1.0, rests_of(skeleton, relative_transform(skeleton, body)))


## From a node's space to that of one of its ancestors.
static func relative_transform(node: Node, ancestor: Node) -> Transform3D:
	var transform := Transform3D.IDENTITY
	while node != ancestor and node is Node3D:
		transform = (node as Node3D).transform * transform
		node = node.get_parent()
	return transform


static func rests_of(of: Skeleton3D, placement: Transform3D) -> Array[Transform3D]:
	var all: Array[Transform3D] = []
	for bone in of.get_bone_count():
		all.append(placement * of.get_bone_global_rest(bone))
	return all


static func bone_of_bind(skin: Skin, bind: int, of: Skeleton3D) -> int:
	var bone_name := skin.get_bind_name(bind)
	return skin.get_bind_bone(bind) if bone_name.is_empty() else of.find_bone(bone_name)


## The bones of a skeleton that carry any weight of some meshes.
static func weighted_bones(meshes: Array[MeshInstance3D], of: Skeleton3D) -> Array[int]:
	var found: Dictionary[int, bool] = {}
	for instance in meshes:
		var used_binds: Dictionary[int, bool] = {}
		for part in instance.mesh.get_surface_count() if instance.skin != null else 0:
			var arrays := instance.mesh.surface_get_arrays(part)
			for slot: int in arrays[Mesh.ARRAY_BONES].size() if arrays[Mesh.ARRAY_BONES] else 0:
				if arrays[Mesh.ARRAY_WEIGHTS][slot] > 0.0:
					used_binds[arrays[Mesh.ARRAY_BONES][slot]] = true
		for bind in used_binds:
			found[bone_of_bind(instance.skin, bind, of)] = true
	found.erase(-1)
	return found.keys()


## Finds the unit and the rest that put most of this body's joints where a piece has them.
func calibrate(piece: Joints) -> void:
	if _is_calibrated or piece.names.is_empty():
		return
	_is_calibrated = true
	var candidates := _candidate_rests()
	var best := [1.0, candidates[0]]
	# A root at the origin is in its place whatever the unit, so one pair says nothing.
	var most_paired := 1
	for unit in UNITS:
		for candidate: Array[Transform3D] in candidates:
			_take_world(unit, candidate)
			var paired := piece.names.size() - piece.pair_by_place(joints).count(-1)
			if paired > most_paired:
				most_paired = paired
				best = [unit, candidate]
			if paired >= mini(body_bone_count, piece.names.size()):
				return
	_take_world(best[0], best[1])


## The body's own bone that a bone hangs from, which may be itself.
func carrier(bone: int) -> int:
	while bone >= body_bone_count:
		bone = skeleton.get_bone_parent(bone)
	return bone


## The bone for one that a piece brings. Godot cannot take a bone out of a skeleton, so one that an
## earlier piece left is used again.
func bone_for(bone_name: String, parent: int, rest: Transform3D) -> int:
	var free_name := bone_name
	var number := 1
	while skeleton.find_bone(free_name) >= 0:
		var known := skeleton.find_bone(free_name)
		var is_same := skeleton.get_bone_rest(known).is_equal_approx(rest)
		if is_same and skeleton.get_bone_parent(known) == parent:
			return known
		number += 1
		free_name = "%s_%d" % [bone_name, number]
	var bone := skeleton.add_bone(free_name)
	skeleton.set_bone_parent(bone, parent)
	skeleton.set_bone_rest(bone, rest)
	skeleton.reset_bone_pose(bone)
	rests.resize(bone + 1)
	rests[bone] = rests[parent] * rest
	# A player looks its tracks' bones up once, and may have missed this one.
	for player: AnimationMixer in _body.find_children("*", "AnimationMixer", true, false):
		player.clear_caches()
	return bone


## The vertices of one surface in the world at rest, with its blend shapes at these weights.
func at_rest(instance: MeshInstance3D, part: int, weights: Dictionary) -> PackedVector3Array:
	var arrays := instance.mesh.surface_get_arrays(part)
	var vertices := _blended(instance, part, arrays[Mesh.ARRAY_VERTEX], weights)
	if instance.skin == null or arrays[Mesh.ARRAY_BONES] == null:
		return _world_from_rigid(instance) * vertices

	var palette: Array[Transform3D] = []
	for bind in instance.skin.get_bind_count():
		var bone := maxi(bone_of_bind(instance.skin, bind, skeleton), 0)
		palette.append(rests[bone] * instance.skin.get_bind_pose(bind))
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var shares: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	@warning_ignore("integer_division")
	var each := binds.size() / vertices.size()
	for vertex in vertices.size():
		var sum := Vector3.ZERO
		var total := 0.0
		for slot in range(vertex * each, (vertex + 1) * each):
			sum += palette[binds[slot]] * vertices[vertex] * shares[slot]
			total += shares[slot]
		# Weights are stored in 16 bits, and no longer add up to 1.
		vertices[vertex] = sum / total
	return vertices


static func _blended(
	instance: MeshInstance3D, part: int, plain: PackedVector3Array, weights: Dictionary
) -> PackedVector3Array:
	var mesh := instance.mesh as ArrayMesh
	var vertices := plain.duplicate()
	for shape_name: String in weights:
		var shape := instance.find_blend_shape_by_name(shape_name)
		if shape < 0:
			continue
		var shaped: PackedVector3Array = mesh.surface_get_blend_shape_arrays(part)[shape][0]
		var is_offset := mesh.blend_shape_mode == Mesh.BLEND_SHAPE_MODE_RELATIVE
		for vertex in vertices.size():
			var offset := shaped[vertex] if is_offset else shaped[vertex] - plain[vertex]
			vertices[vertex] += offset * weights[shape_name]
	return vertices


func _world_from_rigid(instance: MeshInstance3D) -> Transform3D:
	var above := instance.get_parent()
	while above != null and above is not BoneAttachment3D:
		above = above.get_parent()
	if above == null:
		var skeleton_from_body := relative_transform(skeleton, _body).affine_inverse()
		return world_from_skeleton * skeleton_from_body * relative_transform(instance, _body)
	var bone := skeleton.find_bone((above as BoneAttachment3D).bone_name)
	return rests[bone] * relative_transform(instance, above)


## The rests that the body's file may have had. Fix Silhouette raises an A-pose to a T, and the
## skin's bind poses still tell where the bones were: in the world, or in the first bone's space.
func _candidate_rests() -> Array[Array]:
	var imported := rests_of(skeleton, relative_transform(skeleton, _body))
	var candidates: Array[Array] = [imported]
	for instance in instances:
		if instance.skin != null and instance.skin.get_bind_count() > 0:
			var first := maxi(bone_of_bind(instance.skin, 0, skeleton), 0)
			var by_first := imported[first] * instance.skin.get_bind_pose(0)
			for world_from_mesh: Transform3D in [Transform3D.IDENTITY, by_first]:
				candidates.append(_bind_rests(instance.skin, world_from_mesh, imported))
			break
	return candidates


func _bind_rests(
	skin: Skin, world_from_mesh: Transform3D, imported: Array[Transform3D]
) -> Array[Transform3D]:
	var bound := imported.duplicate()
	for bind in skin.get_bind_count():
		var bone := bone_of_bind(skin, bind, skeleton)
		if bone >= 0:
			bound[bone] = world_from_mesh * skin.get_bind_pose(bind).affine_inverse()
	return bound


func _take_world(unit: float, rests_in_unit: Array[Transform3D]) -> void:
	var metres := Transform3D.IDENTITY.scaled(Vector3.ONE * unit)
	world_from_skeleton = metres * relative_transform(skeleton, _body)
	rests = []
	for rest in rests_in_unit:
		rests.append(metres * rest)
	joints = Joints.new()
	joints.add_bones(skeleton, rests.slice(0, body_bone_count))
