extends RefCounted
## Makes a garment wrinkle and billow.
##
## Its meshes get their per-vertex data once, in CUSTOM0 to CUSTOM3 and UV2; COLOR stays the
## artist's. After that only one vector for each hinge is sent, when the skeleton moves.

const Surface := preload("../surface.gd")
const Wearer := preload("../wearer.gd")
const Hinges := preload("hinges.gd")
const Flex := preload("flex.gd")
const Materials := preload("materials.gd")

## How far the loosest cloth swells at a full bend, in metres on a body of the standard height.
const MOST_BILLOW := 0.03
## Fading starts at this share of the distance at which it ends.
const FADE_START := 0.7

## By the meshes as imported: their flex, and their copies with the data.
static var _shared: Dictionary[Array, Array] = {}

var _wearer: Wearer
var _skeleton: Skeleton3D
var _flex: Flex
var _materials: Array[ShaderMaterial] = []
var _fade := 1.0
var _wear: Dictionary


## Swaps the meshes of `instances`, which hang on the wearer's skeleton, for ones that can wrinkle.
func _init(
	instances: Array[MeshInstance3D], wearer: Wearer, hinges: Hinges, wear: Dictionary
) -> void:
	_wearer = wearer
	_skeleton = wearer.skeleton
	_wear = wear
	var skinned := instances.filter(_is_skinned)
	var key := skinned.map(func(instance: MeshInstance3D) -> Mesh: return instance.mesh)
	key.append(hinges.rests)
	if not _shared.has(key):
		_shared[key] = _prepare(skinned, hinges)
	_flex = _shared[key][0]
	if _flex.crossed.is_empty():
		return
	var maps := Materials.own_maps(wear)
	for index in skinned.size():
		var instance: MeshInstance3D = skinned[index]
		Surface.swap_mesh(instance, _shared[key][1][index])
		for part in _worn_parts(instance):
			var material := Materials.wrinkling(instance.get_active_material(part), maps)
			if material != null:
				instance.set_surface_override_material(part, material)
				_materials.append(material)
		# A node frees its overrides before the renderer lets go of them, and its metadata after.
		instance.set_meta(&"_muslin_materials", _materials)
	_skeleton.skeleton_updated.connect(_send_turns)
	_send_turns()


## Frees the meshes of garments that nobody wears any more.
static func forget_all() -> void:
	_shared.clear()


## Call it every frame. A figure that is out of range costs nothing more than this.
func fade_for(camera: Camera3D, distance: float) -> void:
	var fade := 1.0
	if camera != null and camera.projection != Camera3D.PROJECTION_ORTHOGONAL:
		var away := camera.global_position.distance_to(_skeleton.global_position)
		fade = clampf((1.0 - away / (distance * _flex.hinges.scale)) / (1.0 - FADE_START), 0.0, 1.0)
	if fade != _fade:
		_fade = fade
		for material in _materials:
			material.set_shader_parameter("fade", fade)
		_send_turns()


func _send_turns() -> void:
	if _fade == 0.0:
		return
	var turns := PackedVector3Array()
	for strut in _flex.crossed:
		turns.append(_flex.hinges.turn(_skeleton, strut))
	for material in _materials:
		material.set_shader_parameter("turns", turns)


static func _is_skinned(instance: MeshInstance3D) -> bool:
	return instance.skin != null and instance.mesh is ArrayMesh


## Its surfaces, but for the piece's own skin.
func _worn_parts(instance: MeshInstance3D) -> Array:
	var is_worn := func(part: int) -> bool:
		var material := instance.mesh.surface_get_material(part)
		return not Surface.is_named_with(material, _wear.get("skin_word", "skin"))
	return range(instance.mesh.get_surface_count()).filter(is_worn)


func _prepare(instances: Array, hinges: Hinges) -> Array:
	var weights := {}
	var all: Array[Dictionary] = []
	for instance: MeshInstance3D in instances:
		for part: int in _worn_parts(instance):
			weights[[instance, part]] = _strut_weights(instance, part, hinges)
			all.append_array(weights[[instance, part]])
	_flex = Flex.new(hinges, all)
	return [_flex, [] if _flex.crossed.is_empty() else instances.map(_with_data.bind(weights))]


## For each vertex, its share on each strut.
func _strut_weights(instance: MeshInstance3D, part: int, hinges: Hinges) -> Array[Dictionary]:
	var arrays := instance.mesh.surface_get_arrays(part)
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var shares: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var count: int = arrays[Mesh.ARRAY_VERTEX].size()
	var strut_of_bind := PackedInt32Array()
	for bind in instance.skin.get_bind_count():
		var bone := Wearer.bone_of_bind(instance.skin, bind, _skeleton)
		strut_of_bind.append(hinges.owners[_wearer.carrier(maxi(bone, 0))])
	@warning_ignore("integer_division")
	var each := binds.size() / count
	var weights: Array[Dictionary] = []
	for vertex in count:
		var own := {}
		for slot in range(vertex * each, (vertex + 1) * each):
			var strut := strut_of_bind[binds[slot]]
			if strut >= 0 and shares[slot] > 0.0:
				own[strut] = own.get(strut, 0.0) + shares[slot]
		weights.append(own)
	return weights


func _with_data(instance: MeshInstance3D, weights: Dictionary) -> ArrayMesh:
	var old := instance.mesh as ArrayMesh
	var mesh := Surface.empty_like(old)
	for part in old.get_surface_count():
		var arrays := old.surface_get_arrays(part)
		var shapes := old.surface_get_blend_shape_arrays(part)
		var flags := old.surface_get_format(part) & Surface.layout_flags()
		if weights.has([instance, part]):
			for each: Array in [arrays] + shapes:
				_ensure_tangents(each, arrays[Mesh.ARRAY_NORMAL])
			_add_data(instance, part, arrays, weights[[instance, part]])
			flags &= Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS
			for custom in 4:
				var shift := Mesh.ARRAY_FORMAT_CUSTOM_BASE + custom * Mesh.ARRAY_FORMAT_CUSTOM_BITS
				flags |= Mesh.ARRAY_CUSTOM_RGBA_FLOAT << shift
		var lods := Surface.lods_of(old, part)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, shapes, lods, flags)
		mesh.surface_set_material(part, old.surface_get_material(part))
		mesh.surface_set_name(part, old.surface_get_name(part))
	return mesh


## Godot skins before a shader runs, so a swell is stored along the tangent and normal it skins.
func _add_data(instance: MeshInstance3D, part: int, arrays: Array, weights: Array) -> void:
	var world_from_skeleton := _flex.hinges.world_from_skeleton
	var at_rest := _wearer.at_rest(instance, part, {})
	var furthest := MOST_BILLOW * _flex.hinges.scale / world_from_skeleton.basis.get_scale().y
	var customs: Array[PackedVector4Array] = [[], [], [], []]
	var charts := PackedVector2Array()
	for vertex in at_rest.size():
		var pulls := _flex.pulls(at_rest[vertex], weights[vertex])
		var outward := _flex.outward(at_rest[vertex], weights[vertex])
		var chart := _flex.chart(at_rest[vertex], outward)
		var swell := outward * _world_from_tangent(instance, arrays, vertex, at_rest.size())
		swell *= furthest * _looseness(arrays, vertex)
		pulls.append(Vector4(swell.x, swell.y, swell.z, chart.z))
		for custom in 4:
			customs[custom].append(pulls[custom])
		charts.append(Vector2(chart.x, chart.y))
	for custom in 4:
		arrays[Mesh.ARRAY_CUSTOM0 + custom] = customs[custom].to_byte_array().to_float32_array()
	arrays[Mesh.ARRAY_TEX_UV2] = charts


## At rest, by the vertex's first bone.
func _world_from_tangent(instance: MeshInstance3D, arrays: Array, vertex: int, count: int) -> Basis:
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	@warning_ignore("integer_division")
	var bind := binds[vertex * (binds.size() / count)]
	var bone := maxi(Wearer.bone_of_bind(instance.skin, bind, _skeleton), 0)
	var world_from_mesh := _wearer.rests[bone].basis * instance.skin.get_bind_pose(bind).basis
	var tangents: PackedFloat32Array = arrays[Mesh.ARRAY_TANGENT]
	var tangent := Vector3(tangents[4 * vertex], tangents[4 * vertex + 1], tangents[4 * vertex + 2])
	var normal: Vector3 = (world_from_mesh * arrays[Mesh.ARRAY_NORMAL][vertex]).normalized()
	var second := normal.cross(world_from_mesh * tangent).normalized()
	return Basis(second.cross(normal), second, normal)


func _looseness(arrays: Array, vertex: int) -> float:
	var looseness: Variant = _wear.get("looseness", 0.0)
	if looseness is not String:
		return looseness
	return 0.0 if arrays[Mesh.ARRAY_COLOR] == null else arrays[Mesh.ARRAY_COLOR][vertex].a


static func _ensure_tangents(arrays: Array, normals: PackedVector3Array) -> void:
	if arrays[Mesh.ARRAY_TANGENT] == null:
		var tangents := PackedFloat32Array()
		for normal in normals:
			var tangent := Hinges.across(normal)
			tangents.append_array([tangent.x, tangent.y, tangent.z, 1.0])
		arrays[Mesh.ARRAY_TANGENT] = tangents
