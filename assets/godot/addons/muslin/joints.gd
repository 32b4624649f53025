extends RefCounted
## A skeleton's joints at rest, and pairing them with another's.
##
## An import with a BoneMap renames bones and turns their axes, but leaves each joint where it was.

## Two joints are in one place within this share of the skeleton's size: half a millimetre on a man.
const SAME_PLACE := 0.0003
## Of several joints in one place, a namesake is preferred, then one with the same parent, and then
## the one whose branch lies most alike.
const OTHER_NAME_COST := 4.0
const OTHER_PARENT_COST := 2.0

var names := PackedStringArray()
## Each joint's parent, or -1.
var parents := PackedInt32Array()
var positions := PackedVector3Array()


## Adds the bones of a skeleton, given where each rests in the world.
func add_bones(skeleton: Skeleton3D, rests: Array[Transform3D]) -> void:
	for bone in rests.size():
		names.append(skeleton.get_bone_name(bone))
		parents.append(skeleton.get_bone_parent(bone))
		positions.append(rests[bone].origin)


## Adds the joints that a rigid piece lists as its `body_bones`.
func add_listed(listed: Array) -> void:
	for joint: Dictionary in listed:
		names.append(as_imported(joint.name))
		parents.append(-1 if joint.parent == null else int(joint.parent))
		positions.append(Vector3(joint.position[0], joint.position[1], joint.position[2]))


## A name as the importer spells it.
static func as_imported(name: String) -> String:
	return name.replace(":", "_").replace("/", "_")


## The joints' indices, each after its parent's.
func parents_first() -> PackedInt32Array:
	var order := PackedInt32Array()
	for parent_place in range(-1, parents.size()):
		var parent := order[parent_place] if parent_place >= 0 else -1
		for joint in parents.size():
			if parents[joint] == parent:
				order.append(joint)
	return order


## For each of these joints, the one of `other` that has its name, or -1.
func pair_by_name(other: RefCounted) -> PackedInt32Array:
	var pairs := PackedInt32Array()
	for name in names:
		pairs.append(other.names.find(name))
	return pairs


## For each of these joints, the one of `other` that rests in its place, or -1.
func pair_by_place(other: RefCounted) -> PackedInt32Array:
	var pairs := PackedInt32Array()
	pairs.resize(names.size())
	pairs.fill(-1)
	var size: float = other.size()
	var own_centres := branch_centres()
	var other_centres: PackedVector3Array = other.branch_centres()
	for theirs: int in other.parents_first():
		var best := -1
		var least_cost := INF
		for own in names.size():
			var gap := positions[own].distance_to(other.positions[theirs])
			if pairs[own] >= 0 or gap > SAME_PLACE * size:
				continue
			var parent := pairs[parents[own]] if parents[own] >= 0 else -1
			var cost := own_centres[own].distance_to(other_centres[theirs]) / size
			cost += OTHER_NAME_COST if names[own] != other.names[theirs] else 0.0
			cost += OTHER_PARENT_COST if parent != other.parents[theirs] else 0.0
			if cost < least_cost:
				best = own
				least_cost = cost
		if best >= 0:
			pairs[best] = theirs
	return pairs


## The diagonal of the box round the joints, or 1 if they are all in one place.
func size() -> float:
	var box := AABB(Vector3.ZERO if positions.is_empty() else positions[0], Vector3.ZERO)
	for position in positions:
		box = box.expand(position)
	return box.size.length() if box.has_surface() else 1.0


## For each joint, the mean place of it and all below it.
func branch_centres() -> PackedVector3Array:
	var centres := positions.duplicate()
	var counts := PackedInt32Array()
	counts.resize(positions.size())
	counts.fill(1)
	var order := parents_first()
	order.reverse()
	for joint in order:
		if parents[joint] >= 0:
			centres[parents[joint]] += centres[joint]
			counts[parents[joint]] += counts[joint]
		centres[joint] /= counts[joint]
	return centres
