#pragma once

#include <string>

#include <glm/glm.hpp>

struct GLFWwindow;

namespace viewer {

// A window with an OpenGL 3.3 context and Dear ImGui. What is made in that context goes with it.
class Window {
 public:
  // Throws if there is no display, or no OpenGL.
  explicit Window(const std::string& title);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // False once the user has closed it.
  bool BeginPicture();
  // Draws ImGui's part, and also saves the picture as a PNG if a file is named. Throws if it cannot.
  void EndPicture(const std::string& file);

  // In pixels.
  glm::ivec2 size() const;

 private:
  void Save(const std::string& file) const;

  GLFWwindow* window_;
};

}  // namespace viewer
