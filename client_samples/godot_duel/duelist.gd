extends PosecastCharacter
## A duelist's sounds and effects, which all come from its animation's events.

var _step_sound := _noise(0.07, 0.08)
var _shot_sound := _noise(0.25, 0.7)
var _sword_sound := _noise(0.3, 0.2)


func paint(color: Color) -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	var mesh: MeshInstance3D = find_children("*", "MeshInstance3D")[0]
	mesh.set_surface_override_material(0, material)


func _on_cue_fired(event: PosecastEvent) -> void:
	match event.name:
		"step":
			_play(_step_sound)
			var side := 0.1 if event.payload.side == "left" else -0.1
			_flash($Footprint, global_transform.translated_local(Vector3(side, 0.01, 0.2)), 2.0)
		"bang":
			_play(_shot_sound)
			var muzzle := Transform3D(basis, get_socket("muzzle").origin)
			_flash($Tracer, muzzle.translated_local(Vector3(0, 0, 6)), 0.2)
		"ouch":
			_flash($Spark, global_transform.translated(Vector3(0, 1.35, 0)), 0.25)


func _on_window_opened(event: PosecastEvent) -> void:
	if event.name == "blade":
		_play(_sword_sound)


func _play(sound: AudioStream) -> void:
	$Sounds.get_stream_playback().play_stream(sound, 0, 0, randf_range(0.9, 1.1))


## Leaves a copy of one of the scene's hidden meshes in the world, and fades it out.
func _flash(original: MeshInstance3D, at: Transform3D, seconds: float) -> void:
	var copy: MeshInstance3D = original.duplicate()
	copy.material_override = original.material_override.duplicate()
	copy.transform = at
	copy.show()
	add_sibling(copy)
	var fade := copy.create_tween()
	fade.tween_property(copy.material_override, "albedo_color:a", 0.0, seconds)
	fade.tween_callback(copy.queue_free)


## Makes a burst of noise, which is duller as `brightness` goes from 1 to 0.
static func _noise(seconds: float, brightness: float) -> AudioStreamWAV:
	var sound := AudioStreamWAV.new()
	var samples := PackedByteArray()
	var count := int(seconds * sound.mix_rate)
	var level := 0.0
	for i in count:
		level = lerpf(level, randf_range(-127, 127), brightness)
		samples.append(int(level * pow(1.0 - float(i) / count, 3)) & 0xff)
	sound.data = samples
	return sound
