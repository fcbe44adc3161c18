#include "viewer/window.h"

#include <imgui.h>

#include <stdexcept>
#include <vector>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <epoxy/gl.h>
#include <stb_image_write.h>

namespace viewer {
namespace {

// Throws an error that gives GLFW's reason for not opening the window.
[[noreturn]] void FailToOpen() {
  const char* why = nullptr;
  glfwGetError(&why);
  throw std::runtime_error(std::string("cannot open an OpenGL 3.3 window: ") +
                           (why != nullptr ? why : "no reason given"));
}

}  // namespace

Window::Window(const std::string& title) {
  if (glfwInit() == GLFW_FALSE) FailToOpen();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SAMPLES, 4);
  window_ = glfwCreateWindow(1280, 720, title.c_str(), nullptr, nullptr);
  if (window_ == nullptr) FailToOpen();
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetStyle().WindowRounding = 4;
  ImGui_ImplGlfw_InitForOpenGL(window_, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

bool Window::BeginFrame() {
  glfwPollEvents();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  return glfwWindowShouldClose(window_) == GLFW_FALSE && !ImGui::IsKeyPressed(GLFW_KEY_ESCAPE);
}

void Window::EndFrame(const std::string& file) {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  if (!file.empty()) Save(file);
  glfwSwapBuffers(window_);
}

glm::ivec2 Window::size() const {
  glm::ivec2 size;
  glfwGetFramebufferSize(window_, &size.x, &size.y);
  return glm::max(size, 1);
}

void Window::Save(const std::string& file) const {
  const glm::ivec2 pixels = size();
  std::vector<uint8_t> bytes(size_t{3} * pixels.x * pixels.y);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, pixels.x, pixels.y, GL_RGB, GL_UNSIGNED_BYTE, bytes.data());
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png(file.c_str(), pixels.x, pixels.y, 3, bytes.data(), 0) == 0)
    throw std::runtime_error("cannot write " + file);
}

}  // namespace viewer
