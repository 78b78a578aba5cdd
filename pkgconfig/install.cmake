# What `cmake --install` and CPack deliver. Nothing installed names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS sheaf EXPORT sheaf INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sheaf TYPE INCLUDE)

# libsheaf's own dependencies are private, so the exported target is the whole CMake package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sheaf)
install(EXPORT sheaf NAMESPACE sheaf:: FILE sheafConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sheafConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sheafConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(pkgconfig/sheaf.pc.in sheaf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sheaf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The licences of OpenBLAS and LAPACK ask that their notices go with every binary that holds their code.
if(NOT SHEAF_SHARED_BLAS)
  find_file(SHEAF_OPENBLAS_NOTICE copyright PATHS /usr/share/doc/libopenblas0-pthread NO_DEFAULT_PATH)
  find_file(SHEAF_LAPACK_NOTICE copyright PATHS /usr/share/doc/liblapacke-dev NO_DEFAULT_PATH)
  if(NOT SHEAF_OPENBLAS_NOTICE OR NOT SHEAF_LAPACK_NOTICE)
    message(STATUS "To make packages, set SHEAF_OPENBLAS_NOTICE and SHEAF_LAPACK_NOTICE to the licence files")
    return()
  endif()
  install(FILES ${SHEAF_OPENBLAS_NOTICE} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sheaf RENAME NOTICE.OpenBLAS)
  install(FILES ${SHEAF_LAPACK_NOTICE} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sheaf RENAME NOTICE.LAPACK)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The sheaf developers")
  set(CPACK_PACKAGE_DESCRIPTION "The shared library, its C headers, and files for pkg-config and CMake.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME sheaf-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdlpack-dev)
  include(CPack)
endif()
