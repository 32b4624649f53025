extends RefCounted
## Points in a hashed grid.

## Cells this many radii wide let most searches look in one or two.
const CELL_RADII := 8.0

var _cell: float
var _positions := PackedVector3Array()
var _cells: Dictionary[Vector3i, PackedInt32Array] = {}


func _init(widest_search: float) -> void:
	_cell = widest_search * CELL_RADII


func count() -> int:
	return _positions.size()


## The nearest point within the tolerance, or else a new one.
func join(position: Vector3, tolerance: float) -> int:
	var nearest := -1
	for point in near(position, tolerance):
		var distance := _positions[point].distance_to(position)
		if nearest < 0 or distance < _positions[nearest].distance_to(position):
			nearest = point
	if nearest >= 0:
		return nearest
	var cell := _cell_of(position)
	_cells[cell] = _cells.get(cell, PackedInt32Array()) + PackedInt32Array([count()])
	_positions.append(position)
	return count() - 1


func near(centre: Vector3, radius: float) -> PackedInt32Array:
	var found := PackedInt32Array()
	var low := _cell_of(centre - Vector3.ONE * radius)
	var high := _cell_of(centre + Vector3.ONE * radius)
	for x in range(low.x, high.x + 1):
		for y in range(low.y, high.y + 1):
			for z in range(low.z, high.z + 1):
				for point: int in _cells.get(Vector3i(x, y, z), PackedInt32Array()):
					if _positions[point].distance_to(centre) <= radius:
						found.append(point)
	return found


func _cell_of(position: Vector3) -> Vector3i:
	return Vector3i((position / _cell).floor())
