extends SceneTree
# Runs the tests of one script, and prints each one's failures and what Godot logged during it. The
# arguments are the script, and any that its tests read.


class Log:
	extends Logger
	var lines := []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_script_backtraces: Array[ScriptBacktrace]
	) -> void:
		lines.append(rationale if rationale else code)


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var script: GDScript = load(OS.get_cmdline_user_args()[0])
	var logger := Log.new()
	OS.add_logger(logger)
	var results := {}
	for method in script.get_script_method_list():
		if not method.name.begins_with("test_"):
			continue
		var suite: Node = script.new()
		root.add_child(suite)
		await process_frame
		# A test returns a pattern for each line that it expects Godot to log.
		var expected: Variant = await suite.call(method.name)
		var failures: PackedStringArray = suite.failures + suite.refusals
		suite.queue_free()
		await process_frame
		for pattern: String in expected if expected else []:
			var is_match := func(line: String) -> bool: return line.match("*%s*" % pattern)
			var found := logger.lines.find_custom(is_match)
			if found < 0:
				failures.append("nothing was logged like: " + pattern)
			else:
				logger.lines.remove_at(found)
		results[method.name] = Array(failures) + logger.lines
		logger.lines = []
	OS.remove_logger(logger)
	print(JSON.stringify(results))
