// The viewer's window.
#pragma once

#include <string>

#include <glm/glm.hpp>

struct GLFWwindow;

namespace viewer {

// A window with an OpenGL 3.3 context and Dear ImGui. All OpenGL objects are freed when it is destroyed.
class Window {
 public:
  // Throws if there is no display, or no OpenGL.
  explicit Window(const std::string& title);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // Handles input, and starts a frame. Returns false once the user has closed the window or pressed Escape.
  bool BeginFrame();
  // Draws ImGui's part of the frame, and shows the frame. If `file` is not empty, it also saves the frame there as a
  // PNG, and throws if it cannot.
  void EndFrame(const std::string& file);

  // Returns the size of the framebuffer, in pixels.
  glm::ivec2 size() const;

 private:
  // Saves the framebuffer as a PNG. Throws if `file` cannot be written.
  void Save(const std::string& file) const;

  GLFWwindow* window_;
};

}  // namespace viewer
