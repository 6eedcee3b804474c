#include "formats/mesh.h"
#include "formats/ply.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define LIST "property list uchar int vertex_indices\n"
#define ASCII "ply\nformat ascii 1.0\n"
#define HEADER ASCII "element vertex 3\n" XYZ "element face 1\n" LIST
#define BEGIN HEADER "end_header\n"
#define POINTS "0 0 0\n1.0 0.0 0.0\n0.0 1.0 0.0\n"

static fault *read_mesh(const char *file, size_t size) {
    AUTO_BLOB blob *out = NULL;
    assert_no_fault(blob_create(&out));
    return mesh_read(file, size, out);
}

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"", "not a PLY file"},
        {HEADER, "line 9 of the header: the file ends before end_header"},
        {"ply\nend_header\n", "gives the format"},
        {"ply\r\nformat binary 1.0\r\n", "line 2 of the header: the format must be"},
        {ASCII "property float x\n", "line 3 of the header: a property must follow an element"},
        {ASCII "element vertex -1\n", "needs a number of rows, not \"-1\""},
        {ASCII "element vertex 1\nproperty half x\n", "\"half\" is not a type"},
        {ASCII "element vertex 1\n" XYZ "property float x\n", "already has a property x"},
        {HEADER "element face 1\n", "already an element face"},
        {HEADER POINTS, "\"0\" is not format, comment"},
        {ASCII "element vertex 4000000000\n" XYZ "end_header\n" POINTS,
         "no room for the 4000000000 rows of the element vertex"},
        {ASCII "element vertex 3\n" XYZ "end_header\n" POINTS, "also needs faces"},
        {ASCII "element vertex 1\nproperty int x\nelement face 1\n" LIST "end_header\n0\n0\n", "x, y and z"},
        {ASCII "element vertex 3\n" XYZ "element face 1\nproperty int a\nend_header\n" POINTS "0\n",
         "list vertex_indices"},
        {BEGIN "0 0 0\n1,5 0 0\n0 1 0\n3 0 1 2\n",
         "vertex 1 (line 11), property x: \"1,5\" is not a number; PLY has decimal points"},
        {BEGIN "0 0 0\n1 0\n0 1 0\n3 0 1 2\n", "vertex 1 (line 11), property z: the line has too few values"},
        {BEGIN "0 0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "vertex 0 (line 10): the line has more values"},
        {BEGIN "0 0 0\n1 0 0\n0 nan 0\n3 0 1 2\n", "vertex 2 (line 12), property y: nan is not a number"},
        {BEGIN "1 1 1\n1 1 1\n1 1 1\n3 0 1 2\n", "in one place"},
        {BEGIN POINTS, "the file ends here, but the header gives 1 rows"},
        {BEGIN POINTS "3 0 1 -1\n", "there is no vertex -1"},
        {BEGIN POINTS "3 0 1 1.5\n", "1.5 does not fit the type int"},
        {BEGIN POINTS "-3 0 1 2\n", "from 0 to 65536, not -3"},
        {BEGIN POINTS "2 0 1\n", "no face has three corners"},
        {BEGIN POINTS "3 0 1 2\n3 0 1 2\n", "line 14 follows the last row"},
        {HEADER "property list uchar float texcoord\nend_header\n" POINTS "3 0 1 2 2 0 0\n",
         "property texcoord: it has 2 values, and 3 corners need 6"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fault(read_mesh(cases[i][0], strlen(cases[i][0])), FAULT_bad_ply, cases[i][1]);
}

/* `faces` times the same face, whose corners go round the triangle again and again. A concave one turns back once. */
static fault *read_repeated(int faces, int corners, bool concave) {
    AUTO_FREE char *file = NULL;
    size_t size;
    FILE *out = memory_stream(&file, &size);
    fprintf(out, ASCII "element vertex 3\n" XYZ "element face %d\n" LIST "end_header\n" POINTS, faces);
    while (faces--) {
        fprintf(out, "%d", corners);
        for (int i = 0; i < corners; i++)
            fputs(concave && i == 3 ? " 1" : i % 3 == 0 ? " 0" : i % 3 == 1 ? " 1" : " 2", out);
        fputc('\n', out);
    }
    fclose(out);
    return read_mesh(file, size);
}

static void the_limits_hold(void **state) {
    assert_no_fault(read_repeated(1, 256, true));
    assert_fault(read_repeated(1, 257, true), FAULT_bad_ply, "a concave face may have at most 256 corners");
    assert_no_fault(read_repeated(1, PLY_MAX_LIST, false));
    assert_fault(read_repeated(1, PLY_MAX_LIST + 1, false), FAULT_bad_ply, "not 65537");
    assert_fault(read_repeated(65, PLY_MAX_LIST, false), FAULT_bad_ply, "at most 4194304 triangles");
}

static void decimals_are_read_as_strtod_reads_them(void **state) {
    enum { COUNT = 20000 };
    AUTO_FREE char *file = NULL;
    size_t size;
    FILE *out = memory_stream(&file, &size);
    fprintf(out, ASCII "element nothing 99999999999999\nelement sample %d\nproperty double value\nend_header\n", COUNT);
    for (int i = 0; i < COUNT; i++) fprintf(out, i % 7 ? "%.*f\n" : "%.*e\n", i % 19, sin(i) * pow(10, i % 13 - 4));
    fclose(out);
    ply *p;
    assert_no_fault(ply_open(file, size, &p));
    ply_element *samples = ply_find(p, "sample");
    const ply_property *value = ply_take(samples, "value", false);
    assert_no_fault(ply_seek(p, samples));
    char *text = strstr(file, "end_header") + strlen("end_header");
    for (int i = 0; i < COUNT; i++) {
        assert_no_fault(ply_next(p));
        double expected = strtod(text, &text);
        assert_memory_equal(value->values, &expected, sizeof expected);
    }
    assert_no_fault(ply_finish(p));
    ply_close(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_limits_hold),
        cmocka_unit_test(decimals_are_read_as_strtod_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
