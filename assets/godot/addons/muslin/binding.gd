extends RefCounted
## Which of a wearer's bones each bone of a piece is, or why that cannot be told.
##
## Bones are paired by where they rest, so it does not matter what an importer called them. Names
## are the fallback, for a piece that was fitted to another body of the same rig.

const Joints := preload("joints.gd")
const Wearer := preload("wearer.gd")

## Namesakes have other axes if their offsets, each in its parent's space, are this far apart.
## Bodies of one family differ by much less.
const OTHER_AXES := deg_to_rad(40.0)
## An offset shorter than this share of the skeleton's size has no direction worth comparing.
const SHORT_OFFSET := 0.03

## Why the piece cannot be worn, or nothing.
var fault := ""
## What was guessed, or nothing.
var doubt := ""

var _wearer: Wearer
var _joints: Joints
var _pairs: PackedInt32Array
## For each paired joint, the transform from its own space to that of the wearer's bone.
var _corrections: Dictionary[int, Transform3D] = {}


func _init(wearer: Wearer, joints: Joints) -> void:
	_wearer = wearer
	_joints = joints
	_pairs = joints.pair_by_place(wearer.joints)


## The wearer's bone for the one that a rigid piece rides, or -1 and a fault.
func ridden_bone(bone_name: String, is_hair: bool) -> int:
	var listed := _joints.names.find(bone_name)
	if listed >= 0 and _pairs[listed] >= 0:
		return _pairs[listed]
	var skeleton := _wearer.skeleton
	# A bone that shares its name with a mesh gets a number, and a BoneMap calls any head "Head".
	for spelling: String in [bone_name, bone_name + "_2"] + (["Head"] if is_hair else []):
		var bone := skeleton.find_bone(spelling)
		if bone < 0:
			continue
		# Only the importer's retargeting sets a motion scale, and it may have swapped names round.
		if listed >= 0 or (skeleton.motion_scale != 1.0 and not is_hair):
			doubt = 'rides "%s" by its name alone; fit it to this body to be sure' % spelling
		return bone
	fault = 'rides the bone "%s", which the body lacks' % bone_name
	return -1


## Pairs the bones of a garment's skeleton, which rest at `rests`, or else notes a fault.
func pair_garment(own: Skeleton3D, rests: Array[Transform3D], weighted: Array[int]) -> void:
	if _unpaired(weighted).is_empty() or _has_whole_body():
		for joint in _pairs.size():
			if _pairs[joint] >= 0:
				_corrections[joint] = _wearer.rests[_pairs[joint]].affine_inverse() * rests[joint]
		return

	var by_place := _pairs
	_pairs = _joints.pair_by_name(_wearer.joints)
	var is_renamed := func(joint: int) -> bool:
		return by_place[joint] >= 0 and _pairs[joint] < 0 and by_place[joint] not in _pairs
	var is_other_rig := range(_pairs.size()).any(is_renamed) or _has_other_axes(own)
	var unpaired := _unpaired(weighted)
	if is_other_rig or not weighted.all(_hangs_from_pair):
		var first: int = weighted.filter(func(joint: int) -> bool: return by_place[joint] < 0)[0]
		fault = (
			'was fitted to another body: no bone rests where its "%s" does' % _joints.names[first]
		)
	elif unpaired.is_empty() or _has_whole_body():
		doubt = "was fitted to a body of other proportions, and is bound by its bones' names"
	else:
		doubt = "has bones that the body lacks, which are added to it: %s" % ", ".join(unpaired)


## Adds the bones that only a paired garment has, such as a skirt's, to the wearer.
func add_own_bones(own: Skeleton3D) -> void:
	for joint in _joints.parents_first():
		var parent := _joints.parents[joint]
		if _pairs[joint] < 0 and parent >= 0 and _pairs[parent] >= 0:
			var rest: Transform3D = _correction(parent) * own.get_bone_rest(joint)
			_pairs[joint] = _wearer.bone_for(_joints.names[joint], _pairs[parent], rest)


## A skin of a paired garment, on the wearer's bones.
func rebound(skin: Skin, own: Skeleton3D) -> Skin:
	var bound := Skin.new()
	for bind in skin.get_bind_count():
		var joint := Wearer.bone_of_bind(skin, bind, own)
		# A bone with no pair carries no weight, or the garment would have been refused.
		var bone := maxi(_pairs[joint], 0)
		var pose := _correction(joint) * skin.get_bind_pose(bind)
		bound.add_named_bind(_wearer.skeleton.get_bone_name(bone), pose)
	return bound


func _correction(joint: int) -> Transform3D:
	return _corrections.get(joint, Transform3D.IDENTITY)


func _unpaired(joints: Array[int]) -> PackedStringArray:
	var names := PackedStringArray()
	for joint in joints:
		if _pairs[joint] < 0:
			names.append(_joints.names[joint])
	return names


## A fitted garment has all its body's bones, so if those are all paired, any others are its own.
func _has_whole_body() -> bool:
	var is_paired := func(bone: int) -> bool: return bone in _pairs
	return Wearer.weighted_bones(_wearer.instances, _wearer.skeleton).all(is_paired)


func _hangs_from_pair(joint: int) -> bool:
	while joint >= 0 and _pairs[joint] < 0:
		joint = _joints.parents[joint]
	return joint >= 0


func _has_other_axes(own: Skeleton3D) -> bool:
	var shortest := SHORT_OFFSET * _joints.size()
	for joint in _pairs.size():
		var parent := _joints.parents[joint]
		if parent < 0 or _pairs[joint] < 0:
			continue
		var theirs := _wearer.skeleton.get_bone_rest(_pairs[joint]).origin
		var is_long := _joints.positions[joint].distance_to(_joints.positions[parent]) > shortest
		if is_long and own.get_bone_rest(joint).origin.angle_to(theirs) > OTHER_AXES:
			return true
	return false
