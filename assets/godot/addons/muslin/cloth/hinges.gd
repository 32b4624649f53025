extends RefCounted
## The joints of a skeleton that cloth folds at, and how far its pose turns them.
##
## This repeats Muslin's `src/rig/hinges.rs`, which gives the reason for each number.

const Wearer := preload("../wearer.gd")

const STURDY_CHAIN := 0.235
const SHORTEST_BONE := 0.01
const HUB_BAND := 0.06
const HUB_LIFT := 0.1
const SLACK := deg_to_rad(3.0)
const FULL_BEND := deg_to_rad(75.0)
const FULL_TWIST := deg_to_rad(55.0)

## The body's height over the standard.
var scale: float
## By bone: the skeleton less its fingers and helpers.
var struts: Dictionary[int, Strut] = {}
## For each bone, the nearest strut in its lineage, or -1.
var owners := PackedInt32Array()
## In the neck. Every limb, and the trunk, runs away from here.
var hub := Vector3.ZERO
## The axis that the skeleton is flattest along.
var front := Vector3.BACK
var world_from_skeleton: Transform3D
## For each bone, in the body's world at rest.
var rests: Array[Transform3D] = []


class Strut:
	var bone: int
	var parent: int
	var head: Vector3
	var length: float
	## At rest. Its Z runs down the bone.
	var world_from_hinge: Basis

	func away(point: Vector3) -> Vector3:
		var along := clampf((point - head).dot(world_from_hinge.z), 0.0, length)
		return (point - head - world_from_hinge.z * along).normalized()


func _init(wearer: Wearer, body_scale: float) -> void:
	var skeleton := wearer.skeleton
	world_from_skeleton = wearer.world_from_skeleton
	scale = body_scale
	rests = wearer.rests.slice(0, wearer.body_bone_count)
	var order := wearer.joints.parents_first()

	var links := PackedVector3Array()
	var chains := PackedFloat32Array()
	var toward := PackedVector4Array()
	links.resize(rests.size())
	chains.resize(rests.size())
	toward.resize(rests.size())
	owners.resize(rests.size())
	for at in range(order.size() - 1, -1, -1):
		var bone := order[at]
		var up := skeleton.get_bone_parent(bone)
		if up >= 0:
			links[bone] = rests[bone].origin - rests[up].origin
			var chain := chains[bone] + links[bone].length()
			chains[up] = maxf(chains[up], chain)
			toward[up] += Vector4(links[bone].x, links[bone].y, links[bone].z, 1.0) * chain

	var long := PackedVector3Array()
	for bone in order:
		var up := skeleton.get_bone_parent(bone)
		owners[bone] = owners[up] if up >= 0 else -1
		if chains[bone] + links[bone].length() >= STURDY_CHAIN * scale:
			var sum := toward[bone]
			_add_strut(bone, Vector3(sum.x, sum.y, sum.z) / maxf(sum.w, 1e-20), links[bone])
		if chains[bone] >= STURDY_CHAIN * scale:
			long.append(rests[bone].origin)
	if not long.is_empty():
		_find_hub(long)


## Whether `upper` is `lower` or a strut above it.
func holds(upper: int, lower: int) -> bool:
	while lower >= 0 and lower != upper:
		lower = struts[lower].parent
	return lower >= 0


## In X and Y the way a strut leans, and in Z its twist, since rest. A length of 1 fills a channel.
func turn(skeleton: Skeleton3D, strut: Strut) -> Vector3:
	var parent := skeleton.get_bone_global_pose(strut.parent).basis
	if parent.determinant() == 0.0:
		return Vector3.ZERO
	var relative := parent.inverse() * skeleton.get_bone_global_pose(strut.bone).basis
	var in_world := rests[strut.parent].basis * relative * rests[strut.bone].basis.inverse()
	var turned := strut.world_from_hinge.transposed() * in_world * strut.world_from_hinge
	var axis := turned.z.normalized()
	if axis == Vector3.ZERO:
		return Vector3.ZERO
	var unswung := Quaternion(axis, Vector3.BACK) * turned.x
	var lean := Vector2(axis.x, axis.y)
	lean = lean.normalized() * move_toward(atan2(lean.length(), axis.z), 0.0, SLACK) / FULL_BEND
	var twist := move_toward(atan2(unswung.y, unswung.x), 0.0, SLACK) / FULL_TWIST
	return Vector3(lean.x, lean.y, twist)


## Any unit direction at a right angle to this one.
static func across(direction: Vector3) -> Vector3:
	return direction.cross(Vector3.RIGHT if absf(direction.x) < 0.5 else Vector3.UP).normalized()


func _add_strut(bone: int, own: Vector3, link: Vector3) -> void:
	var line := link if own.length() < SHORTEST_BONE * scale else own
	var axis := Vector3.UP if line == Vector3.ZERO else line.normalized()
	var strut := Strut.new()
	strut.bone = bone
	strut.parent = owners[bone]
	strut.head = rests[bone].origin
	strut.length = own.length()
	strut.world_from_hinge = Basis(across(axis), axis.cross(across(axis)), axis)
	struts[bone] = strut
	owners[bone] = bone


func _find_hub(long: PackedVector3Array) -> void:
	var bounds := AABB(long[0], Vector3.ZERO)
	for head in long:
		bounds = bounds.expand(head)
	var count := 0
	for head in long:
		if head.y >= bounds.end.y - HUB_BAND * scale:
			hub += head
			count += 1
	hub = hub / count + Vector3.UP * HUB_LIFT * scale
	front = Vector3.RIGHT if bounds.size.x < bounds.size.z else Vector3.BACK
