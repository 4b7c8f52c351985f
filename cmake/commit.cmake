# Run at every build: writes the commit of SOURCE into the C++ file OUTPUT, which is touched only if that has changed.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace halite {\nextern const char* const builtFromCommit = \"@commit@\";\n}\n")
