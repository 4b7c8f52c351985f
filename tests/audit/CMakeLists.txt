halite_module(audit SOURCES missed_pair_audit.cpp PUBLIC halite_md)

add_executable(audit_pairs main.cpp)
target_link_libraries(audit_pairs PRIVATE halite_app halite_audit)
