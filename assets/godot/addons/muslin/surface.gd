extends RefCounted
## The meshes of a body or of a piece, and cutting them by masks.
##
## The importer reorders and splits vertices, so they are welded into points and found by position.

const Points := preload("points.gd")
const Wearer := preload("wearer.gd")

const STANDARD_HEIGHT := 1.8
## Vertices this close, in metres on a body of the standard height, are one point.
const WELD := 0.0001
const MASK_STEP := 0.0001
## A step either way on every axis, which allows for the importer's rounding.
const MATCH_RADIUS := 2.6 * MASK_STEP
## The cut meshes kept for each body or piece; the oldest goes first.
const CUTS_KEPT := 64
## Godot stores the indices of a surface with up to this many vertices in 16 bits.
const SHORT_INDEX_VERTICES := 1 << 16

## By the meshes that were welded and how they rest, for every character that uses them.
static var _shared: Dictionary[Array, Welded] = {}

var instances: Array[MeshInstance3D]
var is_cut := true

var _whole: Array[Mesh] = []
var _wearer: Wearer
var _body_scale: float
var _skin_word: String
## The weights of its blend shapes at rest, by name.
var _rest_weights := {}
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
func _init(of: Array[MeshInstance3D], wearer: Wearer, body_scale := 0.0, skin_word := "") -> void:
	instances = of.filter(func(instance: MeshInstance3D) -> bool: return instance.mesh is ArrayMesh)
	_wearer = wearer
	_body_scale = body_scale
	_skin_word = skin_word
	take_meshes_as_whole()


## Takes the meshes that its instances have now for the ones to cut.
func take_meshes_as_whole() -> void:
	_whole.assign(instances.map(func(instance: MeshInstance3D) -> Mesh: return instance.mesh))


## Gives blend shapes the weights that their file has at rest, which the importer drops. One that
## the game has set is left alone.
func take_rest_weights(weights: Dictionary) -> void:
	for shape_name: String in weights:
		for instance in instances if not _rest_weights.has(shape_name) else []:
			var shape: int = instance.find_blend_shape_by_name(shape_name)
			if shape >= 0 and instance.get_blend_shape_value(shape) == 0.0:
				instance.set_blend_shape_value(shape, weights[shape_name])
	_rest_weights.merge(weights)


## The body's height over the standard.
func scale() -> float:
	_find_welded()
	return _welded.scale


## Frees the welded points and cut meshes of characters that are gone.
static func forget_all() -> void:
	_shared.clear()


## A mesh with the same blend shapes, and no surfaces yet.
static func empty_like(whole: ArrayMesh) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.blend_shape_mode = whole.blend_shape_mode
	for shape in whole.get_blend_shape_count():
		mesh.add_blend_shape(whole.get_blend_shape_name(shape))
	return mesh


## The coarser levels of detail of one surface, as `add_surface_from_arrays` takes them.
static func lods_of(mesh: ArrayMesh, part: int) -> Dictionary:
	var stored := RenderingServer.mesh_get_surface(mesh.get_rid(), part)
	var is_short: bool = stored.get("vertex_count", 0) <= SHORT_INDEX_VERTICES
	var lods := {}
	for lod: Dictionary in stored.get("lods", []):
		var bytes: PackedByteArray = lod.index_data
		var indices := PackedInt32Array() if is_short else bytes.to_int32_array()
		for at in range(0, bytes.size() if is_short else 0, 2):
			indices.append(bytes.decode_u16(at))
		lods[lod.edge_length] = indices
	return lods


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


## Draws each triangle unless all three of its corners are masked, or a pattern in `replaced` names
## its mesh or its material.
func cut(masks: Array[Dictionary], pull_back: int, replaced := PackedStringArray()) -> void:
	_find_welded()
	masks = masks.filter(func(mask: Dictionary) -> bool: return is_cut and not mask.is_empty())
	var key := masks.map(func(mask: Dictionary) -> int: return mask.id)
	key.sort()
	key.append_array([pull_back, replaced])
	if not _welded.cuts.has(key):
		if _welded.cuts.size() >= CUTS_KEPT:
			_welded.cuts.erase(_welded.cuts.keys()[0])
		var masked := _masked(masks, pull_back)
		_welded.cuts[key] = range(_whole.size()).map(_cut_mesh.bind(masked, replaced))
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


func _cut_mesh(index: int, masked: PackedByteArray, replaced: PackedStringArray) -> Mesh:
	var whole := _whole[index] as ArrayMesh
	var mesh := empty_like(whole)
	var is_changed := false
	for part in whole.get_surface_count():
		var arrays := whole.surface_get_arrays(part)
		var points: PackedInt32Array = _welded.point_of_vertex[index][part]
		var corners := _corners(arrays)
		var left := PackedInt32Array()
		var is_replaced := _is_named_by(replaced, index, part)
		for first in range(0, 0 if is_replaced else corners.size(), 3):
			var face := corners.slice(first, first + 3)
			if (
				points.is_empty()
				or not _all_masked(masked, points[face[0]], points[face[1]], points[face[2]])
			):
				left.append_array(face)
		is_changed = is_changed or left.size() < corners.size()
		# A coarser level has other triangles, and cutting those by the same points would open holes.
		var lods := lods_of(whole, part) if left.size() == corners.size() else {}
		if left.is_empty():
			# A surface cannot be empty, and dropping it would shift the materials of the rest.
			mesh.set_meta(_emptied(part), true)
			left = PackedInt32Array([0, 0, 0])
		arrays[Mesh.ARRAY_INDEX] = left
		var flags := whole.surface_get_format(part) & layout_flags()
		var shapes := whole.surface_get_blend_shape_arrays(part)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes, lods, flags)
		mesh.surface_set_material(part, whole.surface_get_material(part))
		mesh.surface_set_name(part, whole.surface_get_name(part))
	return mesh if is_changed else whole


func _is_named_by(patterns: PackedStringArray, index: int, part: int) -> bool:
	var mesh_name := String(instances[index].name)
	var material := _whole[index].surface_get_material(part)
	for pattern in patterns:
		if mesh_name.matchn(pattern) or mesh_name.matchn(pattern + "_LOD*"):
			return true
		if material != null and material.resource_name.matchn(pattern):
			return true
	return false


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


func _find_welded() -> void:
	var rests := _wearer.rests.slice(0, _wearer.body_bone_count)
	var key := [_whole.duplicate(), rests, _rest_weights.duplicate()]
	if not _shared.has(key):
		_shared[key] = _weld()
	_welded = _shared[key]


func _weld() -> Welded:
	var rested: Array[Array] = []
	var heights := Vector2(INF, -INF)
	for instance in instances:
		rested.append([])
		for part in instance.mesh.get_surface_count():
			var vertices := _wearer.at_rest(instance, part, _rest_weights)
			rested[-1].append(vertices)
			for vertex in vertices:
				heights = Vector2(minf(heights.x, vertex.y), maxf(heights.y, vertex.y))
	var welded := Welded.new()
	welded.scale = _body_scale if _body_scale > 0.0 else (heights.y - heights.x) / STANDARD_HEIGHT
	welded.points = Points.new(maxf(MATCH_RADIUS, WELD * welded.scale))
	for index in instances.size():
		welded.point_of_vertex.append([])
		for part in _whole[index].get_surface_count():
			var points := PackedInt32Array()
			if not is_named_with(_whole[index].surface_get_material(part), _skin_word):
				for vertex: Vector3 in rested[index][part]:
					points.append(welded.points.join(vertex, WELD * welded.scale))
				for corner in _corners(_whole[index].surface_get_arrays(part)):
					welded.triangles.append(points[corner])
			welded.point_of_vertex[-1].append(points)
	return welded


static func is_named_with(material: Material, word: String) -> bool:
	if material == null or word.is_empty():
		return false
	var spaced := RegEx.create_from_string("[^a-z0-9]+")
	var words := spaced.sub(material.resource_name.to_snake_case(), " ", true)
	return (" %s " % words).contains(" %s " % spaced.sub(word.to_snake_case(), " ", true))
