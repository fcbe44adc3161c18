#include "viewer/shaders.h"

#include <array>
#include <stdexcept>
#include <string>

namespace viewer {
namespace {

// Morphs and skins a vertex with its character's controls and matrices, which it reads from `instances`.
constexpr const char* kCharacterVertex = R"(
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec3 normal;
  layout(location = 2) in vec4 bindings;
  layout(location = 3) in vec4 weights;
  layout(location = 4) in vec2 texture_coordinates;
  layout(location = 5) in ivec2 offset_range;
  uniform mat4 view_projection;
  uniform samplerBuffer instances;
  uniform samplerBuffer morph_offsets;
  uniform int instance_size;
  uniform int controls_at;
  uniform int first_control;
  out vec3 point;
  out vec3 facing;
  out vec2 uv;
  flat out vec4 tint;

  float Control(int index) {
    return texelFetch(instances, gl_InstanceID * instance_size + controls_at + index / 4)[index % 4];
  }

  void main() {
    vec3 morphed_position = position;
    vec3 morphed_normal = normal;
    for (int i = offset_range.x; i < offset_range.x + offset_range.y; ++i) {
      vec4 offset = texelFetch(morph_offsets, 2 * i);
      float influence = Control(int(offset.w));
      morphed_position += influence * offset.xyz;
      morphed_normal += influence * texelFetch(morph_offsets, 2 * i + 1).xyz;
    }
    int first = gl_InstanceID * instance_size;
    mat3x4 rows = mat3x4(0);
    for (int i = 0; i < 4; ++i) {
      int at = first + 1 + 3 * int(bindings[i]);
      rows += weights[i] * mat3x4(texelFetch(instances, at), texelFetch(instances, at + 1), texelFetch(instances, at + 2));
    }
    point = vec4(morphed_position, 1) * rows;
    facing = vec4(morphed_normal, 0) * rows;
    uv = texture_coordinates;
    tint = texelFetch(instances, first);
    // A hidden part is put outside the view, where it is clipped.
    gl_Position = Control(first_control) != 0 ? view_projection * vec4(point, 1) : vec4(2, 2, 2, 1);
  })";

// Generates the corners of a square of ground that extends past the fog.
constexpr const char* kGroundVertex = R"(
  uniform mat4 view_projection;
  uniform float fog_distance;
  out vec3 point;

  void main() {
    point = 3 * fog_distance * vec3(2 * (gl_VertexID / 2) - 1, 0, 2 * (gl_VertexID % 2) - 1);
    gl_Position = view_projection * vec4(point, 1);
  })";

// The code that both fragment shaders share: sunlight, shadows and fog.
constexpr const char* kLighting = R"(
  uniform vec3 eye;
  uniform vec3 sun;
  uniform vec3 sky;
  uniform float fog_distance;
  uniform mat4 sun_view_projection;
  uniform float shadow_texel;
  uniform sampler2DShadow shadows;
  in vec3 point;
  out vec4 pixel;

  float Sunlight(vec3 normal) {
    vec3 at = (sun_view_projection * vec4(point + 2.5 * shadow_texel * normal, 1)).xyz;
    float edge = smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)));
    vec2 texel = 1.0 / vec2(textureSize(shadows, 0));
    float lit = 0;
    for (int i = 0; i < 9; ++i) lit += texture(shadows, at / 2 + 0.5 + vec3(texel * vec2(i / 3 - 1, i % 3 - 1), 0));
    return mix(lit / 9, 1.0, edge) * max(dot(normal, sun), 0);
  }

  void Shade(vec3 colour, vec3 normal) {
    vec3 ambient = mix(vec3(0.2, 0.19, 0.18), vec3(0.36, 0.41, 0.5), normal.y / 2 + 0.5);
    vec3 lit = pow(colour * (ambient + vec3(1.0, 0.93, 0.8) * Sunlight(normal)), vec3(1 / 2.2));
    pixel = vec4(mix(sky, lit, exp(-pow(distance(point, eye) / fog_distance, 2))), 1);
  })";

constexpr const char* kCharacterFragment = R"(
  uniform vec4 base_colour;
  uniform sampler2D base_texture;
  uniform float alpha_cutoff;
  uniform bool is_shadow;
  in vec3 facing;
  in vec2 uv;
  flat in vec4 tint;

  void main() {
    vec4 colour = base_colour * texture(base_texture, uv);
    if (colour.a < alpha_cutoff) discard;
    if (is_shadow) return;
    Shade(mix(colour.rgb, tint.rgb * tint.rgb, tint.a), normalize(facing));
  })";

// A chequerboard, filtered over the pixel so that it does not shimmer.
constexpr const char* kGroundFragment = R"(
  uniform vec2 origin;
  uniform float tile;

  void main() {
    vec2 at = (point.xz + origin) / tile;
    vec2 width = fwidth(at) + 0.001;
    vec2 wave = 2 * (abs(fract((at - width / 2) / 2) - 0.5) - abs(fract((at + width / 2) / 2) - 0.5)) / width;
    Shade(vec3(0.3, 0.31, 0.3) + 0.025 * wave.x * wave.y, vec3(0, 1, 0));
  })";

// Compiles and links a program. The lighting functions are put in front of the fragment shader.
GLuint Link(const std::string& vertex, const std::string& fragment) {
  const GLuint program = glCreateProgram();
  std::array<char, 2048> log{};
  for (const auto& [kind, source] :
       {std::pair(GL_VERTEX_SHADER, vertex), std::pair(GL_FRAGMENT_SHADER, kLighting + fragment)}) {
    const GLuint shader = glCreateShader(kind);
    const std::array texts = {"#version 330 core\n", source.c_str()};
    glShaderSource(shader, texts.size(), texts.data(), nullptr);
    glCompileShader(shader);
    if (log[0] == '\0') glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint is_linked = GL_FALSE;
  glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
  if (is_linked == GL_TRUE) return program;
  if (log[0] == '\0') glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw std::runtime_error(std::string("a shader does not compile: ") + log.data());
}

}  // namespace

GLuint CompileCharacterProgram() { return Link(kCharacterVertex, kCharacterFragment); }
GLuint CompileGroundProgram() { return Link(kGroundVertex, kGroundFragment); }

}  // namespace viewer
