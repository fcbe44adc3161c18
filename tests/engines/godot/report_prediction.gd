extends Node
# An autoload for the exported duel, which says when the player's duelist is being predicted.


func _process(_delta: float) -> void:
	var client := get_node_or_null("/root/Duel/Client")
	if client and client.me and client.me.is_predicted():
		print(JSON.stringify({is_predicted = true, is_debug_build = OS.is_debug_build()}))
		set_process(false)
