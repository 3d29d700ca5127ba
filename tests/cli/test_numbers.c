/* The program's own number formatting equals the C library's. */
#include "cli/output.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void assert_formats(uint64_t value)
{
    static struct out out;
    char expected[80];
    (void)snprintf(expected, sizeof expected, "%" PRIu64 " 0x%" PRIx64 " %" PRId64, value, value,
                   (int64_t)value);
    out.used = 0;
    out_unsigned(&out, value);
    out_char(&out, ' ');
    out_hex(&out, value);
    out_char(&out, ' ');
    out_signed(&out, (int64_t)value);
    out_char(&out, '\0');
    assert_string_equal(out.buffer, expected);
}

static void every_group_of_four_digits_in_every_place(void **state)
{
    (void)state;
    for (uint64_t group = 0; group < 10000; group++)
        for (uint64_t place = 1, i = 0; i < 5; place *= 10000, i++)
            assert_formats(group * place);
}

static void around_every_power_of_two_and_ten(void **state)
{
    (void)state;
    for (uint64_t ten = 1, bit = 0; bit < 64; ten *= 10, bit++) {
        for (uint64_t step = 0; step < 3; step++) {
            assert_formats(ten + step - 1);
            assert_formats((UINT64_C(1) << bit) + step - 1);
            assert_formats(0 - (UINT64_C(1) << bit) + step);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_group_of_four_digits_in_every_place),
        cmocka_unit_test(around_every_power_of_two_and_ten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
