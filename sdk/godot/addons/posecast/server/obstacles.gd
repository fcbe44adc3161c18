extends RefCounted
# Turns Godot's collision shapes into obstacles, which are rounded boxes or triangle meshes.


# Returns the fields of a posecast_obstacle, or none if an obstacle cannot have this shape.
static func describe(shape: Shape3D, transform: Transform3D) -> Dictionary:
	if shape is ConcavePolygonShape3D:
		var corners: PackedVector3Array = Transform3D(transform.basis) * shape.get_faces()
		return {
			transform = Transform3D(Basis.IDENTITY, transform.origin),
			vertices = corners.to_byte_array().to_float32_array(),
			indices = range(corners.size()),
		}
	if not transform.basis.get_scale().is_equal_approx(Vector3.ONE):
		return {}
	if shape is BoxShape3D:
		return {transform = transform, half_extents = shape.size / 2}
	if shape is SphereShape3D:
		return {transform = transform, radius = shape.radius}
	if shape is CapsuleShape3D:
		var half_extents: Vector3 = Vector3.UP * shape.mid_height / 2
		return {transform = transform, half_extents = half_extents, radius = shape.radius}
	return {}
