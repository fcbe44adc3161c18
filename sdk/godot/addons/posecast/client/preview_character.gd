@tool
extends PosecastCharacter
# A character that runs in the editor, for a connection's preview. PosecastCharacter is not a tool
# itself, since Godot would then warn about every script of a game's that extends it.
