class_name PosecastEvent
extends RefCounted
## Something that happened in a character's animation, such as a footstep, or the opening or closing
## of a window.

## Where an event was authored. A graph's event comes from a state, and the others from a clip.
enum Kind { CUE = 1, NATIVE, GRAPH, ID, FOOT }
## An event is a point in time, or one of the two ends of a window.
enum Phase { POINT = 1, BEGIN, END }

## The event's name in the rig or the graph.
var name: String
## The event's data. As in all of Godot's JSON, a number is a [float].
var payload: Dictionary
## The id of the character.
var character: int
## The id of the character that this one follows, or 0.
var parent: int
## What kind of event this is.
var kind := Kind.CUE
## Whether this is a point, or the begin or the end of a window.
var phase := Phase.POINT
## The clip that the event came from, or [code]MACHINE/STATE[/code].
var source: String
## The blend weight of that clip.
var weight: float
## The tick on which it happened.
var tick: int
## When it happened, from 0 at the tick before to 1 at [member tick].
var fraction: float
## With [member tick] and [member character], this identifies the event.
var index: int
## Whether a window opened or closed only because its character came into view or left it.
var is_view_change: bool


static func _from_native(fields: Dictionary) -> PosecastEvent:
	var event := PosecastEvent.new()
	for key: String in fields:
		if key != "payload":
			event.set(key, fields[key])
	var json: String = fields.payload
	if json:
		event.payload = JSON.parse_string(json)
	return event


func _to_string() -> String:
	return "<%s of character %d on tick %d>" % [name, character, tick]
