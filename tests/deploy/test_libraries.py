"""cmake/libraries.cmake finds libraries as their makers lay them out. The files here are only stand-ins."""

import os
import unittest

from support import SOURCE, Test

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(probe NONE)
find_package(PkgConfig QUIET)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
set(CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH OFF)
include("${SOURCE}/cmake/libraries.cmake")
posecast_search(${NAME} ${NAME} REQUIRED)
get_target_property(links posecast_found::${NAME} INTERFACE_LINK_LIBRARIES)
message(STATUS "links=${links} compiles=${posecast_compiles_tinygltf}.")
"""
DOUBLE = "-DBT_USE_DOUBLE_PRECISION"


class Layouts(Test):
    def write(self, path, text=""):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def write_module(self, name, flags=""):
        self.write(f"lib/pkgconfig/{name}.pc", f"Name: {name}\nDescription: -\nVersion: 1\nCflags: {flags}\n")

    def search(self, name):
        """Has CMake look for the library in the test's folder alone, and returns what CMake printed."""
        self.write("CMakeLists.txt", PROJECT)
        flags = [f"-DSOURCE={SOURCE}", f"-DNAME={name}", f"-DCMAKE_PREFIX_PATH={self.folder}"]
        environment = os.environ | {"PKG_CONFIG_LIBDIR": f"{self.folder}/lib/pkgconfig", "PKG_CONFIG_PATH": ""}
        result = self.attempt("cmake", "--fresh", "-B", "build", *flags, env=environment)
        return result.stdout + result.stderr

    def test_tinygltf_is_linked_if_it_is_shared_and_else_compiled(self):
        self.assertIn("Posecast needs tinygltf", self.search("tinygltf"))
        self.write("include/tiny_gltf.h")
        self.assertIn("compiles=TRUE", self.search("tinygltf"))
        for target in ("TinyGLTF::TinyGLTF", "tinygltf::tinygltf"):
            for kind in ("SHARED", "STATIC", "INTERFACE"):
                self.write("lib/cmake/tinygltf/TinyGLTFConfig.cmake", f"add_library({target} {kind} IMPORTED)")
                expected = f"links={target} compiles=." if kind == "SHARED" else "compiles=TRUE"
                self.assertIn(expected, self.search("tinygltf"))

    def test_bullet_is_found_by_pkg_config_in_double_precision_only(self):
        self.write_module("bullet")
        self.assertIn("Posecast needs bullet", self.search("bullet"))
        self.write_module("bullet-float64", DOUBLE)
        self.assertIn("links=PkgConfig::posecast_bullet-float64 ", self.search("bullet"))
        self.write_module("bullet", DOUBLE)
        self.assertIn("links=PkgConfig::posecast_bullet ", self.search("bullet"))

    def test_bullet_is_found_by_its_config_in_double_precision_only(self):
        for part in ("BulletDynamics", "BulletCollision", "LinearMath"):
            self.write(f"lib/lib{part}.a")
        self.write("include/bullet/btBulletDynamicsCommon.h")
        paths = f"set(BULLET_ROOT_DIR {self.folder})\n"
        paths += "set(BULLET_INCLUDE_DIR include/bullet)\nset(BULLET_LIBRARY_DIRS lib)\n"
        self.write("lib/cmake/bullet/BulletConfig.cmake", paths)
        self.assertIn("Posecast needs bullet", self.search("bullet"))
        self.write("lib/cmake/bullet/BulletConfig.cmake", f"{paths}set(BULLET_DEFINITIONS {DOUBLE})")
        self.assertIn(f"links={self.folder}/lib/libBulletDynamics.a;", self.search("bullet"))

    def test_httplib_is_found_either_way(self):
        self.write_module("cpp-httplib")
        self.assertIn("links=PkgConfig::posecast_httplib ", self.search("httplib"))
        self.write("lib/cmake/httplib/httplibConfig.cmake", "add_library(httplib::httplib INTERFACE IMPORTED)")
        self.assertIn("links=httplib::httplib ", self.search("httplib"))


if __name__ == "__main__":
    unittest.main()
