@tool
class_name PosecastInterest
extends Resource
## Says which characters a subscriber sees, and in how much detail.
##
## Distances are measured from the character [member around] while it exists, and otherwise from
## the connection's [member PosecastConnection.viewpoint].

# The server takes `nearest` only with a radius, so its largest radius stands for none.
const _ENDLESS := 1e9

## Only characters within this distance are seen. 0 is no limit.
@export_range(0, 500, 0.1, "or_greater", "suffix:m") var radius := 0.0
## Of those in the [member radius], only this many of the nearest are seen. 0 is no limit.
@export_range(0, 1000, 1, "or_greater") var nearest := 0
## Past each of these distances, characters are sent in less detail. If there are none, they are
## 15 m and 40 m.
@export var tier_distances := PackedFloat64Array()
## No character is sent in a finer tier than this. 0 is the finest.
@export_range(0, 4, 1, "or_greater") var finest_tier := 0
## The most that the stream may take. The server sends less detail to keep to it. 0 is no limit.
@export_range(0, 1_000_000, 1000, "or_greater", "suffix:B/s") var bytes_per_second := 0.0

## The id of the character that distances are measured from, or 0.
var around := 0
## The ids of characters that are seen wherever they are. If there are any, and there is no
## [member radius] or [member nearest], nobody else is seen.
var characters := PackedInt64Array()


# `centre` is a Vector3, or null if there is none.
func _to_native(centre: Variant = null) -> Dictionary:
	var fields := {
		radius = _ENDLESS if nearest and not radius else radius,
		nearest = nearest,
		tier_distances = tier_distances.duplicate(),
		finest_tier = finest_tier,
		bytes_per_second = bytes_per_second,
		around = around,
		centre = centre,
	}
	if characters:
		fields.characters = characters.duplicate()
	return fields
