extends RefCounted
## How each vertex of a garment answers the hinges near it.
##
## This repeats Muslin's `src/outfit/flex.rs`, which gives the reason for each number.

const Hinges := preload("hinges.gd")

const PULLS := 3
const LEAST_WEIGHT := 0.1
const REACH_SHARE := 0.62
const REACH_BOUNDS := Vector2(0.17, 0.24)
const TWIST_REACH := 1.7
const FULLY_FELT := 0.12
const LIMB_LENGTH := 0.2
const GIRTH_FADE := Vector2(0.9, 1.6)
## The size of the shader's `turns`.
const MOST_HINGES := 64

var hinges: Hinges
## The struts whose hinges the piece lies across.
var crossed: Array[Hinges.Strut] = []

var _reaches := PackedFloat32Array()
## For each of those, by strut: whether its cloth feels a bend, and a twist.
var _feels: Array[Dictionary] = []


## `weights` holds a dictionary for each vertex, from a strut to its share.
func _init(of: Hinges, weights: Array[Dictionary]) -> void:
	hinges = of
	var carrying := {}
	for own in weights:
		for bone: int in own:
			if own[bone] >= LEAST_WEIGHT:
				carrying[bone] = true
	for strut: Hinges.Strut in hinges.struts.values():
		var is_above := func(other: int) -> bool: return hinges.holds(other, strut.parent)
		var is_below := func(other: int) -> bool: return hinges.holds(strut.bone, other)
		var is_crossed := carrying.keys().any(is_above) and carrying.keys().any(is_below)
		if is_crossed and crossed.size() < MOST_HINGES:
			_add_span(strut)


## The strongest hinges at a vertex: its side of each in X and Y, its share of the twist in Z, and
## in W the hinge's index in `crossed`.
func pulls(at: Vector3, weights: Dictionary) -> Array[Vector4]:
	var all: Array[Vector4] = []
	for index in crossed.size():
		var strut := crossed[index]
		var local := (at - strut.head) * strut.world_from_hinge / _reaches[index]
		var side := Vector2(local.x, local.y)
		var felt := Vector2.ZERO
		for bone: int in weights:
			felt += _feels[index][bone] * weights[bone]
		felt *= 1.0 - smoothstep(GIRTH_FADE.x, GIRTH_FADE.y, side.length())
		side = side.normalized() * felt.x * (1.0 - smoothstep(FULLY_FELT, 1.0, absf(local.z)))
		var twist := felt.y * (1.0 - smoothstep(FULLY_FELT, 1.0, absf(local.z) / TWIST_REACH))
		if twist > 0.0 or side != Vector2.ZERO:
			all.append(Vector4(side.x, side.y, twist, index))
	all.sort_custom(func(a: Vector4, b: Vector4) -> bool: return _strength(a) > _strength(b))
	var left_out := _strength(all[PULLS]) if all.size() > PULLS else 0.0
	for rank in mini(all.size(), PULLS):
		var kept := 1.0 - pow(left_out / _strength(all[rank]), 4.0)
		all[rank] *= Vector4(kept, kept, kept, 1.0)
	all.resize(PULLS)
	return all


## The cloth's normal as if it had no detail: the direction away from its bones.
func outward(at: Vector3, weights: Dictionary) -> Vector3:
	var sum := Vector3.ZERO
	for bone: int in weights:
		sum += hinges.struts[bone].away(at) * weights[bone]
	return sum.normalized()


## The cosine and sine of a vertex's angle round its limb, and how far along it is.
func chart(at: Vector3, out: Vector3) -> Vector3:
	var along := (at - hinges.hub).normalized()
	var quarter := along.cross(hinges.front).normalized()
	var distance := at.distance_to(hinges.hub) / hinges.scale
	return Vector3(out.dot(quarter.cross(along)), out.dot(quarter), distance)


func _add_span(strut: Hinges.Strut) -> void:
	var parent := hinges.struts[strut.parent]
	var bounds := REACH_BOUNDS * hinges.scale
	var is_limb := parent.length >= LIMB_LENGTH * hinges.scale
	var feels := {}
	for other in hinges.struts:
		var twists := hinges.holds(strut.bone, other) or is_limb and other == strut.parent
		var bends := twists or not is_limb and hinges.holds(other, strut.bone)
		feels[other] = Vector2(float(bends), float(twists))
	crossed.append(strut)
	_reaches.append(clampf(REACH_SHARE * maxf(strut.length, parent.length), bounds.x, bounds.y))
	_feels.append(feels)


static func _strength(pull: Vector4) -> float:
	return Vector2(pull.x, pull.y).length() + pull.z
