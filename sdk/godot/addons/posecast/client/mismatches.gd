@tool
extends RefCounted
# Remembers how each skeleton last fitted a server's rig. Only a connection can find that out, so a
# game that is run from the editor writes it down, and the editor shows it as a warning.

const FILE := "res://.godot/posecast_mismatches.cfg"

# What this process has reported already, so that a crowd gives one warning.
static var _reported: Dictionary[int, String] = {}


static func report(joints: Array, text: String) -> void:
	var key := joints.hash()
	if _reported.get(key) == text:
		return
	_reported[key] = text
	if text:
		push_warning(text)
	if OS.has_feature("editor") and find(joints) != text:
		var file := _load()
		file.set_value("skeletons", str(key), text)
		file.save(FILE)


static func find(joints: Array) -> String:
	return _load().get_value("skeletons", str(joints.hash()), "")


static func _load() -> ConfigFile:
	var file := ConfigFile.new()
	file.load(FILE)
	return file
