extends SceneTree
# Compiles every script of the project, so that Godot's analyzer looks at it. With the argument
# "--list", it only lists the warnings that are on by default.


func _initialize() -> void:
	if "--list" in OS.get_cmdline_user_args():
		print(JSON.stringify({warnings = _list_warnings()}))
		return
	var scripts := _find_scripts("res://")
	var broken := scripts.filter(
		func(path: String) -> bool: return not load(path).can_instantiate()
	)
	print(JSON.stringify({count = scripts.size(), broken = broken}))


func _list_warnings() -> Array:
	var names := []
	for setting in ProjectSettings.get_property_list():
		var is_warning: bool = setting.name.begins_with("debug/gdscript/warnings/")
		if is_warning and setting.type == TYPE_INT and ProjectSettings.get(setting.name) == 1:
			names.append(setting.name.get_file())
	return names


func _find_scripts(folder: String) -> Array:
	var scripts := []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			scripts.append(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		scripts += _find_scripts(folder.path_join(child))
	return scripts
