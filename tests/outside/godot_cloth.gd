extends SceneTree
## Puts res://shirt.glb on res://human.glb in the pose of res://pose.json, and prints a line of
## JSON: what the wrinkle shader would work out from the data that the add-on gave it.
## Usage: godot --headless --path PROJECT -s godot_cloth.gd

const Dresser := preload("res://addons/muslin/dresser.gd")


func _initialize() -> void:
	_run()


func _run() -> void:
	var body: Node3D = (load("res://human.glb") as PackedScene).instantiate()
	var dresser := Dresser.new()
	body.add_child(dresser)
	root.add_child(body)
	await process_frame
	dresser.put_on(load("res://shirt.glb"))
	var skeleton: Skeleton3D = body.find_children("*", "Skeleton3D", true, false)[0]
	var pose: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://pose.json"))
	for bone in skeleton.get_bone_count():
		var turn: Array = pose[skeleton.get_bone_name(bone)]
		skeleton.set_bone_pose_rotation(bone, Quaternion(turn[0], turn[1], turn[2], turn[3]))
	await process_frame
	await process_frame

	var instance := dresser.meshes_of("shirt")[0]
	var material := instance.get_active_material(0) as ShaderMaterial
	var arrays := instance.mesh.surface_get_arrays(0)
	var found := {
		# A shader that does not compile has none.
		"uniforms": material.shader.get_shader_uniform_list().size(),
		"has_colours": arrays[Mesh.ARRAY_COLOR] != null,
		"vertices": []
	}
	for vertex: int in arrays[Mesh.ARRAY_VERTEX].size():
		found.vertices.append(_shaded(arrays, vertex, material.get_shader_parameter("turns")))
	print("FOUND ", JSON.stringify(found))
	quit()


func _shaded(arrays: Array, vertex: int, turns: PackedVector3Array) -> Array:
	var press := 0.0
	var twist := 0.0
	for custom in 3:
		var pull: PackedFloat32Array = _custom(arrays, custom, vertex)
		var turn := turns[roundi(pull[3])]
		press += pull[0] * turn.x + pull[1] * turn.y
		twist += pull[2] * turn.z
	var own := Vector4(press, twist, -twist, -press).clampf(0.0, 1.0)
	var swell := _custom(arrays, 3, vertex)
	var at: Vector3 = arrays[Mesh.ARRAY_VERTEX][vertex]
	var billow := Vector3(swell[0], swell[1], swell[2]).length() * own.w
	return [[at.x, at.y, at.z], [own.x, own.y, own.z, own.w], billow]


func _custom(arrays: Array, custom: int, vertex: int) -> PackedFloat32Array:
	return arrays[Mesh.ARRAY_CUSTOM0 + custom].slice(4 * vertex, 4 * vertex + 4)
