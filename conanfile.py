"""The Conan 2 recipe: `conan create .` packages the headers, the clx:: targets and clx_embed_kernels."""

import os
import re
from typing import Any

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, load


class Clx(ConanFile):
    name: str = "clx"
    description: str = "A header-only C++20 wrapper for OpenCL"
    license: str = "MIT"
    topics: tuple[str, ...] = ("opencl", "gpu", "header-only")
    package_type: str = "header-library"
    # Conan replaces these two by objects of its own before it calls a method.
    settings: Any = ("os", "arch", "compiler", "build_type")
    options: Any = {"system_opencl": [True, False]}
    default_options: dict[str, bool] = {"system_opencl": True}
    exports_sources: tuple[str, ...] = (
        "LICENSE",
        "include/*",
        "src/*",
        "tools/replay/*",
        "cmake/clx-embed*.cmake",
        "cmake/clx-module.cmake",
        "cmake/clx-replay.cmake",
        "cmake/conan-targets.cmake",
    )
    no_copy_source: bool = True

    def set_version(self) -> None:
        config: str = load(self, os.path.join(self.recipe_folder, "include", "clx", "config.hpp"))
        self.version = ".".join(re.findall(r"^#define CLX_VERSION_[A-Z]+ (\d+)$", config, re.MULTILINE))

    def requirements(self) -> None:
        if not self.options.system_opencl:
            self.requires("opencl-headers/[>=2022.09.30]")
            self.requires("opencl-icd-loader/[>=2022.09.30]")

    def validate(self) -> None:
        if self.settings.get_safe("compiler.cppstd"):
            check_min_cppstd(self, 20)

    def package_id(self) -> None:
        self.info.clear()

    def package(self) -> None:
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        for pattern in ("include/*", "src/*", "tools/*", "cmake/*"):
            copy(self, pattern, self.source_folder, self.package_folder)

    def package_info(self) -> None:
        modules: list[str] = [
            os.path.join("cmake", name) for name in ("clx-embed-kernels.cmake", "conan-targets.cmake")
        ]
        self.cpp_info.set_property("cmake_build_modules", modules)
        # Conan's target for the whole package links every component, so it must not take the name clx::clx.
        self.cpp_info.set_property("cmake_target_name", "clx::all")
        self.cpp_info.set_property("pkg_config_name", "clx-all")

        linked = self.cpp_info.components["linked"]
        linked.set_property("cmake_target_name", "clx::clx")
        linked.set_property("pkg_config_name", "clx")
        dynamic = self.cpp_info.components["dynamic"]
        dynamic.set_property("pkg_config_name", "clx-dynamic")
        dynamic.defines = ["CLX_RUNTIME_LOADING"]
        if self.settings.os in ("Linux", "Android"):
            dynamic.system_libs = ["dl"]
        for component in (linked, dynamic):
            component.bindirs = []
            component.libdirs = []

        if not self.options.system_opencl:
            dynamic.requires = ["opencl-headers::opencl-headers"]
            linked.requires = ["opencl-headers::opencl-headers", "opencl-icd-loader::opencl-icd-loader"]
        elif self.settings.os == "Macos":
            linked.frameworks = ["OpenCL"]
        else:
            linked.system_libs = ["OpenCL"]
