extends RefCounted
## The meshes of a body or of a piece, and cutting them by masks.
##
## The importer reorders and splits vertices, so they are welded into points and found by position.

const Points := preload("points.gd")

const STANDARD_HEIGHT := 1.8
## Vertices this close, in metres on a body of the standard height, are one point.
const WELD := 0.0001
const MASK_STEP := 0.0001
## A step either way on every axis, which allows for the importer's rounding.
const MATCH_RADIUS := 2.6 * MASK_STEP
## The cut meshes kept for each body or piece; the oldest goes first.
const CUTS_KEPT := 64

## By the meshes that were welded, for every character that uses them.
static var _shared: Dictionary[Array, Welded] = {}

var instances: Array[MeshInstance3D]
## The body's height over the standard.
var scale: float
var is_cut := true

var _whole: Array[Mesh] = []
var _welded: Welded
var _is_hidden := false


class Welded:
	var scale: float
	var points: Points
	## For each mesh and each of its surfaces, each vertex's point; empty for a piece's own skin.
	var point_of_vertex: Array[Array] = []
	## Three points to a triangle.
	var triangles := PackedInt32Array()
	var cuts: Dictionary[Array, Array] = {}


## A body measures its own scale. A piece's surfaces whose material has `skin_word` are never cut.
func _init(
	of: Array[MeshInstance3D],
	skeleton: Skeleton3D,
	world_from_skeleton: Transform3D,
	body_scale := 0.0,
	skin_word := ""
) -> void:
	instances = of.filter(func(instance: MeshInstance3D) -> bool: return instance.mesh is ArrayMesh)
	for instance in instances:
		_whole.append(instance.mesh)
	if not _shared.has(_whole):
		_shared[_whole] = _weld(skeleton, world_from_skeleton, body_scale, skin_word)
	_welded = _shared[_whole]
	scale = _welded.scale


## Frees the welded points and cut meshes of characters that are gone.
static func forget_all() -> void:
	_shared.clear()


## From a node's space to that of one of its ancestors.
static func relative_transform(node: Node, ancestor: Node) -> Transform3D:
	var transform := Transform3D.IDENTITY
	while node != ancestor and node is Node3D:
		transform = (node as Node3D).transform * transform
		node = node.get_parent()
	return transform


static func bone_of_bind(skin: Skin, bind: int, skeleton: Skeleton3D) -> int:
	var bone_name := skin.get_bind_name(bind)
	return skin.get_bind_bone(bind) if bone_name.is_empty() else skeleton.find_bone(bone_name)


## A mesh with the same blend shapes, and no surfaces yet.
static func empty_like(whole: ArrayMesh) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.blend_shape_mode = whole.blend_shape_mode
	for shape in whole.get_blend_shape_count():
		mesh.add_blend_shape(whole.get_blend_shape_name(shape))
	return mesh


func set_hidden(is_hidden: bool) -> void:
	_is_hidden = is_hidden
	for instance in instances:
		instance.visible = not is_hidden


## Sets the colour of this character's materials that are named with a word, or with none of all.
func paint(colour: Color, word := "") -> void:
	for instance in instances:
		for part in instance.mesh.get_surface_count():
			var material := instance.mesh.surface_get_material(part) as BaseMaterial3D
			if material != null and (word.is_empty() or is_named_with(material, word)):
				material = material.duplicate()
				material.albedo_color = colour
				instance.set_surface_override_material(part, material)


func triangle_count() -> int:
	var corners := 0
	for instance in instances:
		var mesh := instance.mesh as ArrayMesh
		for index in mesh.get_surface_count():
			var indices := mesh.surface_get_array_index_len(index)
			if indices == 0:
				corners += mesh.surface_get_array_len(index)
			elif not mesh.has_meta(_emptied(index)):
				corners += indices
	@warning_ignore("integer_division")
	return 0 if _is_hidden else corners / 3


## Draws each triangle unless all three of its corners are masked.
func cut(masks: Array[Dictionary], pull_back: int) -> void:
	masks = masks.filter(func(mask: Dictionary) -> bool: return is_cut and not mask.is_empty())
	var key := masks.map(func(mask: Dictionary) -> int: return mask.id)
	key.sort()
	key.append(pull_back)
	if not _welded.cuts.has(key):
		if _welded.cuts.size() >= CUTS_KEPT:
			_welded.cuts.erase(_welded.cuts.keys()[0])
		var masked := _masked(masks, pull_back)
		_welded.cuts[key] = range(_whole.size()).map(_cut_mesh.bind(masked))
	for index in instances.size():
		swap_mesh(instances[index], _welded.cuts[key][index])


## Masks are joined before they are pulled back, or a band would stay wherever two meet.
func _masked(masks: Array[Dictionary], pull_back: int) -> PackedByteArray:
	var masked := PackedByteArray()
	masked.resize(_welded.points.count())
	for mask in masks:
		_mark(masked, mask.covers, 1)
	var triangles := _welded.triangles
	for _ring in pull_back if masked.has(1) else 0:
		var before := masked.duplicate()
		for first in range(0, triangles.size(), 3):
			if not _all_masked(
				before, triangles[first], triangles[first + 1], triangles[first + 2]
			):
				for corner in 3:
					masked[triangles[first + corner]] = 0
	for mask in masks:
		_mark(masked, mask.keeps, 0)
	return masked


func _mark(masked: PackedByteArray, listed: Array, value: int) -> void:
	for at: Array in listed:
		for point in _welded.points.near(Vector3(at[0], at[1], at[2]) * MASK_STEP, MATCH_RADIUS):
			masked[point] = value


static func _all_masked(masked: PackedByteArray, a: int, b: int, c: int) -> bool:
	return masked[a] == 1 and masked[b] == 1 and masked[c] == 1


func _cut_mesh(index: int, masked: PackedByteArray) -> Mesh:
	var whole := _whole[index] as ArrayMesh
	var mesh := empty_like(whole)
	var is_changed := false
	for part in whole.get_surface_count():
		var arrays := whole.surface_get_arrays(part)
		var points: PackedInt32Array = _welded.point_of_vertex[index][part]
		var corners := _corners(arrays)
		var left := PackedInt32Array()
		for first in range(0, corners.size(), 3):
			var face := corners.slice(first, first + 3)
			if (
				points.is_empty()
				or not _all_masked(masked, points[face[0]], points[face[1]], points[face[2]])
			):
				left.append_array(face)
		is_changed = is_changed or left.size() < corners.size()
		if left.is_empty():
			# A surface cannot be empty, and dropping it would shift the materials of the rest.
			mesh.set_meta(_emptied(part), true)
			left = PackedInt32Array([0, 0, 0])
		arrays[Mesh.ARRAY_INDEX] = left
		var flags := whole.surface_get_format(part) & layout_flags()
		var shapes := whole.surface_get_blend_shape_arrays(part)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes, {}, flags)
		mesh.surface_set_material(part, whole.surface_get_material(part))
		mesh.surface_set_name(part, whole.surface_get_name(part))
	return mesh if is_changed else whole


## The part of a surface's format that its arrays do not show.
static func layout_flags() -> int:
	var custom := (1 << (Mesh.ARRAY_FORMAT_CUSTOM_BITS * 4)) - 1
	return Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS | custom << Mesh.ARRAY_FORMAT_CUSTOM_BASE


static func _emptied(part: int) -> StringName:
	return StringName("muslin_emptied_%d" % part)


static func swap_mesh(instance: MeshInstance3D, mesh: Mesh) -> void:
	var weights := range(instance.get_blend_shape_count()).map(instance.get_blend_shape_value)
	instance.mesh = mesh
	for shape in weights.size():
		instance.set_blend_shape_value(shape, weights[shape])


static func _corners(arrays: Array) -> PackedInt32Array:
	if arrays[Mesh.ARRAY_INDEX] != null:
		return arrays[Mesh.ARRAY_INDEX]
	return PackedInt32Array(range(arrays[Mesh.ARRAY_VERTEX].size()))


func _weld(
	skeleton: Skeleton3D, world_from_skeleton: Transform3D, body_scale: float, skin_word: String
) -> Welded:
	var rested: Array[Array] = []
	var heights := Vector2(INF, -INF)
	for instance in instances:
		rested.append([])
		for part in instance.mesh.get_surface_count():
			var vertices := world_from_skeleton * at_rest(instance, part, skeleton)
			rested[-1].append(vertices)
			for vertex in vertices:
				heights = Vector2(minf(heights.x, vertex.y), maxf(heights.y, vertex.y))
	var welded := Welded.new()
	welded.scale = body_scale if body_scale > 0.0 else (heights.y - heights.x) / STANDARD_HEIGHT
	welded.points = Points.new(maxf(MATCH_RADIUS, WELD * welded.scale))
	for index in instances.size():
		welded.point_of_vertex.append([])
		for part in _whole[index].get_surface_count():
			var points := PackedInt32Array()
			if not is_named_with(_whole[index].surface_get_material(part), skin_word):
				for vertex: Vector3 in rested[index][part]:
					points.append(welded.points.join(vertex, WELD * welded.scale))
				for corner in _corners(_whole[index].surface_get_arrays(part)):
					welded.triangles.append(points[corner])
			welded.point_of_vertex[-1].append(points)
	return welded


## In the skeleton's space, whatever pose it is in now.
static func at_rest(
	instance: MeshInstance3D, part: int, skeleton: Skeleton3D
) -> PackedVector3Array:
	var arrays := instance.mesh.surface_get_arrays(part)
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	if instance.skin == null or arrays[Mesh.ARRAY_BONES] == null:
		var above := instance.get_parent()
		while above != null and above is not BoneAttachment3D:
			above = above.get_parent()
		if above == null:
			var skeleton_from_top := relative_transform(skeleton, null).affine_inverse()
			return skeleton_from_top * relative_transform(instance, null) * vertices
		var bone := skeleton.find_bone((above as BoneAttachment3D).bone_name)
		return skeleton.get_bone_global_rest(bone) * relative_transform(instance, above) * vertices

	var palette: Array[Transform3D] = []
	for bind in instance.skin.get_bind_count():
		var bone := maxi(bone_of_bind(instance.skin, bind, skeleton), 0)
		palette.append(skeleton.get_bone_global_rest(bone) * instance.skin.get_bind_pose(bind))
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	@warning_ignore("integer_division")
	var each := binds.size() / vertices.size()
	for vertex in vertices.size():
		var sum := Vector3.ZERO
		var total := 0.0
		for slot in range(vertex * each, (vertex + 1) * each):
			sum += palette[binds[slot]] * vertices[vertex] * weights[slot]
			total += weights[slot]
		# Weights are stored in 16 bits, and no longer add up to 1.
		vertices[vertex] = sum / total
	return vertices


static func is_named_with(material: Material, word: String) -> bool:
	if material == null or word.is_empty():
		return false
	var spaced := RegEx.create_from_string("[^a-z0-9]+")
	var words := spaced.sub(material.resource_name.to_snake_case(), " ", true)
	return (" %s " % words).contains(" %s " % spaced.sub(word.to_snake_case(), " ", true))
