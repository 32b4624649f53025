class_name MuslinDresser
extends Node
## Puts Muslin's fitted pieces on a character and takes them off, and hides the skin under them.
##
## Add it as a child of the body's imported scene. Triangle lists are rebuilt only when the gear
## changes, and each is kept for every character who wears the same.

## The pieces worn have changed.
signal changed

const Piece := preload("piece.gd")
const Surface := preload("surface.gd")
const Wearer := preload("wearer.gd")
const Hinges := preload("cloth/hinges.gd")

## Fitted pieces to put on at the start.
@export var wears: Array[PackedScene] = []
## The root of the body's imported scene. Left empty, it is this node's parent.
@export var body: Node3D
## Rings of skin left inside the edge of the joined masks. Keep it equal to the wardrobe's.
@export_range(0, 8) var pull_back := 2:
	set(rings):
		pull_back = rings
		if _skin != null:
			_cut()
## Whether cloth that is put on from now on wrinkles and billows. It gets a shader material.
@export var wrinkles := true
## Wrinkles and billows have faded out this many metres from the camera, for a 1.8 m body.
@export_range(0.1, 100.0) var wrinkle_distance := 12.0

var _wearer: Wearer
var _hinges: Hinges
var _skin: Surface
var _worn: Array[Piece] = []


func _ready() -> void:
	for scene in wears:
		put_on(scene)


func _process(_delta: float) -> void:
	for piece in _worn:
		piece.follow_blend_shapes(_skin.instances)
		if piece.cloth != null:
			piece.cloth.fade_for(get_viewport().get_camera_3d(), wrinkle_distance)


## Puts a piece on, and returns the names of those it took off: whatever filled one of its places.
func put_on(scene: PackedScene) -> PackedStringArray:
	var taken_off := PackedStringArray()
	if not _find_body():
		return taken_off
	var piece := Piece.new(scene)
	if not piece.attach(_wearer, _skin, _hinges_to_wrinkle_at):
		return taken_off
	for other: Piece in _worn.duplicate():
		if other.name == piece.name or other.shares_a_place_with(piece):
			taken_off.append(other.name)
			_remove(other)
	piece.name_nodes()
	_worn.append(piece)
	_cut()
	return taken_off


## Takes off the piece with this name, which is its file's stem. False if it is not worn.
func take_off(piece_name: String) -> bool:
	for piece in _worn:
		if piece.name == piece_name:
			_remove(piece)
			_cut()
			return true
	return false


## The names of the pieces worn, in the order they were put on.
func worn() -> PackedStringArray:
	return PackedStringArray(_worn.map(func(piece: Piece) -> String: return piece.name))


## The mesh nodes of a worn piece: one, or one for each side.
func meshes_of(piece_name: String) -> Array[MeshInstance3D]:
	for piece in _worn:
		if piece.name == piece_name:
			return piece.instances
	return []


## The triangles drawn now, of the body and all it wears.
func triangle_count() -> int:
	if not _find_body():
		return 0
	var count := _skin.triangle_count()
	for piece in _worn:
		count += piece.surface.triangle_count()
	return count


## Washes the skin, and nothing worn, toward a colour. Its alpha is the strength; 0 undoes it.
func wash(colour: Color) -> void:
	if not _find_body():
		return
	var overlay := StandardMaterial3D.new()
	overlay.albedo_color = colour
	overlay.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	for instance in _skin.instances:
		instance.material_overlay = overlay if colour.a > 0.0 else null


## Gives the hair and beard now worn, and the body's brows, a colour.
func dye_hair(colour: Color) -> void:
	if not _find_body():
		return
	for word: String in ["brow", "brows", "eyebrow", "eyebrows"]:
		_skin.paint(colour, word)
	for piece in _worn:
		if piece.fills("hair") or piece.fills("beard"):
			piece.surface.paint(colour)


func _find_body() -> bool:
	if _skin != null:
		return true
	if body == null:
		body = get_parent() as Node3D
	var skeletons := body.find_children("*", "Skeleton3D", true, false) if body else []
	if skeletons.is_empty():
		push_error("MuslinDresser: its body has no Skeleton3D")
		return false
	_wearer = Wearer.new(body, skeletons[0])
	_skin = Surface.new(_wearer.instances, _wearer)
	return true


func _hinges_to_wrinkle_at() -> Hinges:
	if wrinkles and _hinges == null:
		_hinges = Hinges.new(_wearer, _skin.scale())
	return _hinges if wrinkles else null


func _remove(piece: Piece) -> void:
	_worn.erase(piece)
	piece.detach()


func _cut() -> void:
	var has_helmet := _worn.any(func(piece: Piece) -> bool: return piece.is_helmet())
	var shown: Array[Piece] = []
	var masks: Array[Dictionary] = []
	var replaced := PackedStringArray()
	for piece in _worn:
		replaced.append_array(piece.replaces)
		var is_shown := piece.is_drawn() and not (has_helmet and piece.fills("hair"))
		piece.surface.set_hidden(not is_shown)
		if is_shown:
			shown.append(piece)
			masks.append(piece.mask)
	_skin.cut(masks, pull_back, replaced)
	for index in shown.size():
		var others: Array[Dictionary] = masks.duplicate()
		others.remove_at(index)
		shown[index].surface.cut(others, pull_back)
	changed.emit()
