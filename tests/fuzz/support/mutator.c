/* Most changes to bytes break JSON's syntax, and test only jansson. Where an input has a JSON object, as a model's
 * header or at the start of a line, half of the mutations therefore change its values and keep its syntax. */
#include "fuzz.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char odd_values[] =
    "[null, true, false, 0, 1, -1, 2, 3, 0.5, -0.0, 255, 256, 16384, 65536, 2147483647, 2147483648, 4294967295,"
    " 4294967296, 9007199254740991, 9223372036854775807, -9223372036854775808, 1e-320, 1e-30, 3.5e38, 1e308, -1e308,"
    " \"\", \"id\", \"position\", \"max\", \"../x\", \"%s%n\", [], {}, [[]], [0], [1, 1], [0, 0, 0], [\"\"], {\"\": "
    "{}},"
    " \"a\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\\u00e9\"]";

static unsigned state;

static size_t below(size_t count) { return count ? (size_t)rand_r(&state) % count : 0; }

static json_t *any_of(json_t *list) { return json_array_get(list, below(json_array_size(list))); }

/* Lists each value as [its container, its key or index, itself]. */
static void list_places(json_t *parent, json_t *places) {
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach(parent, key, value) {
        json_array_append_new(places, json_pack("[OsO]", parent, key, value));
        list_places(value, places);
    }
    json_array_foreach(parent, index, value) {
        json_array_append_new(places, json_pack("[OIO]", parent, (json_int_t)index, value));
        list_places(value, places);
    }
}

static json_t *changed_string(json_t *string) {
    size_t length = json_string_length(string), room = 2 * length + 16;
    AUTO_FREE char *text = memory_new(room + 1);
    if (length) memcpy(text, json_string_value(string), length);
    text[LLVMFuzzerMutate((uint8_t *)text, length, room)] = '\0';
    json_t *changed = json_string(text);
    return changed ? changed : json_string("");
}

/* A byte count that a message is cut to then falls inside a character. */
static json_t *long_string(void) {
    char text[2048] = "a", *end = text + below(2);
    for (size_t i = below(sizeof text / 2 - 2); i--;) end = stpcpy(end, "\xc3\xa9");
    return json_string(text);
}

static json_t *replacement(json_t *value, json_t *other) {
    static json_t *odd;
    if (!odd) odd = json_loads(odd_values, 0, NULL);
    size_t choice = below(8);
    if (choice < 3 && json_is_string(value)) return choice ? changed_string(value) : long_string();
    if (choice < 3 && json_is_number(value))
        return json_from_double(choice ? json_number_value(value) + (double)below(5) - 2 : (double)below(300));
    return json_deep_copy(choice < 6 ? any_of(odd) : json_array_get(other, choice == 6 ? 1 : 2));
}

static void change_tree(json_t *root) {
    json_auto_t *places = json_array();
    list_places(root, places);
    json_t *place = any_of(places), *other = any_of(places);
    if (!place) return;
    json_t *parent = json_array_get(place, 0), *key = json_array_get(place, 1), *value = json_array_get(place, 2);
    size_t index = (size_t)json_integer_value(key);
    json_auto_t *new_key = below(2) ? json_incref(json_array_get(other, 1)) : changed_string(key);
    /* Of each pair of calls, the one for the other kind of container does nothing. */
    switch (below(8)) {
    case 0:
        json_object_del(parent, json_string_value(key));
        json_array_remove(parent, index);
        break;
    case 1:
    case 2:
        json_object_set_new(parent, json_string_value(new_key), json_deep_copy(value));
        json_array_append_new(parent, json_deep_copy(value));
        break;
    default:
        json_object_set_new(parent, json_string_value(key), replacement(value, other));
        json_array_set_new(parent, index, replacement(value, other));
    }
}

static size_t find_object(const char *text, size_t size) {
    size_t found = size, seen = 0;
    for (size_t i = 0; i < size; i++)
        if (text[i] == '{' && (!i || text[i - 1] == '\n' || text[i - 1] == '*') && !below(++seen)) found = i;
    return found;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    state = seed;
    size_t start = below(2) ? find_object((char *)data, size) : size;
    json_error_t error;
    json_auto_t *root = json_loadb((char *)data + start, size - start, JSON_DISABLE_EOF_CHECK, &error);
    if (!root) return LLVMFuzzerMutate(data, size, room);
    change_tree(root);
    AUTO_FREE char *text = memory_checked(json_dumps(root, JSON_COMPACT));
    size_t end = start + (size_t)error.position, length = strlen(text);
    if (start + length + size - end > room) return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, text, length); // NOLINT(bugprone-not-null-terminated-result)
    return start + length + size - end;
}
