dynasweep_test(report SOURCES map_test.cpp memory_store.cpp presentation_test.cpp ranking_test.cpp statistics_test.cpp tables_test.cpp USES jobs report)
dynasweep_test(report_commands SOURCES column_names_test.cpp commands_test.cpp figures_test.cpp integration_test.cpp LABEL program)
dynasweep_test(report_documents SOURCES documents_test.cpp memory_store.cpp USES jobs report LABEL full)
