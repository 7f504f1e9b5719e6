#include "tests/unit/suites.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

static const struct {
    const char *text, *complaint;
} bad_json[] = {
    { "{\"a\": 1}\nx", "f:2: not valid JSON" },
    { "{\"a\": {\"b\": 1, \"b\": 2}}", "\"b\" appears twice" },
    { "{\"a\":0,\"b\":0,\"c\":0,\"d\":0,\"e\":0,\"f\":0,\"g\":0,\"h\":0,\"i\":0,\"j\":0,\"k\":0,"
      "\"l\":0,\"m\":0,\"n\":0,\"o\":0,\"p\":0,\"q\":0,\"a\":0}",
      "\"a\" appears twice" },
    { "[1]", "JSON object" },
    { "{\"a\": \"x\\u0000y\"}", "NUL" },
    { "", "not valid JSON" },
};

START_TEST(bad_json_is_refused_with_its_cause)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(json_parse("f", bad_json[_i].text, strlen(bad_json[_i].text), &error));
    ck_assert_msg(strstr(error->message, bad_json[_i].complaint), "%s", error->message);
}
END_TEST

START_TEST(json_may_have_a_byte_order_mark_and_crlf)
{
    const char *text = "\xef\xbb\xbf{\"a\": \"\\\\u0000\",\r\n\"A\": 2}\r\n";
    g_autoptr(cJSON) json = json_parse("f", text, strlen(text), NULL);
    ck_assert_str_eq(json_string(json, "a"), "\\u0000");
    ck_assert_double_eq(json_number(json, "A", 0), 2);
}
END_TEST

START_TEST(control_characters_are_replaced)
{
    g_autofree char *text = text_printable("a\033[2J\r\n\tb\xc2\x9b\xff\r");
    ck_assert_str_eq(text, "a\uFFFD[2J\n\tb\uFFFD\uFFFD\uFFFD");
}
END_TEST

#define BYTES(text) text, sizeof text - 1
static const struct {
    const char *bytes;
    gsize length;
    const char *text;
    gboolean had_nul;
} savings[] = {
    { BYTES(""), "", FALSE },
    { BYTES("\xef\xbb\xbfx\r\ny\rz\r"), "x\ny\nz\n", FALSE },
    { BYTES("\xff\xfei\0\r\0\n\0\xe9\0"), "i\n\u00e9", FALSE },
    { BYTES("\xfe\xff\0i\0n"), "in", FALSE },
    { BYTES("x\0y"), "x y", TRUE },
    { BYTES("caf\xe9"), "caf\xe9", FALSE },
};

START_TEST(bytes_become_text_however_they_were_saved)
{
    gboolean had_nul = FALSE;
    g_autofree char *text = text_decode(savings[_i].bytes, savings[_i].length, &had_nul);
    ck_assert_str_eq(text, savings[_i].text);
    ck_assert_int_eq(had_nul, savings[_i].had_nul);
}
END_TEST

Suite *support_suite(void)
{
    Suite *suite = suite_create("support");
    TCase *tests = tcase_create("support");
    tcase_add_loop_test(tests, bad_json_is_refused_with_its_cause, 0, G_N_ELEMENTS(bad_json));
    tcase_add_test(tests, json_may_have_a_byte_order_mark_and_crlf);
    tcase_add_test(tests, control_characters_are_replaced);
    tcase_add_loop_test(tests, bytes_become_text_however_they_were_saved, 0, G_N_ELEMENTS(savings));
    suite_add_tcase(suite, tests);
    return suite;
}
