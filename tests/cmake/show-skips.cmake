# Run by CTest after the tests. CTest lists the skipped tests, but the reasons are only in its log.

file(GLOB logs Testing/Temporary/LastTest.log.tmp*)
foreach(log IN LISTS logs)
    file(STRINGS "${log}" reasons REGEX "^(SKIPPED|[Ss]kipped)[ :]" ENCODING UTF-8)
    foreach(reason IN LISTS reasons)
        message("${reason}")
    endforeach()
endforeach()
