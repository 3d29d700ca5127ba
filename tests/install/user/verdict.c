/* Another project's program, in C that is also C++: print a capture's verdict. */
#include <perfdata.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    perfdata_reader *reader;
    perfdata_status status = perfdata_open(argv[1], NULL, &reader);
    if (status == PERFDATA_OK)
        status = perfdata_check(reader);
    puts(perfdata_status_name(status));
    perfdata_close(reader);
    return (int)status;
}
