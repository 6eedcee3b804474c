#include "engine/generate.h"

#include "model/items.h"
#include "model/params.h"

#include <string.h>

static const char *const from_word[] = {[SCALAR_FLOAT] = "uintBitsToFloat", [SCALAR_INT] = "int", [SCALAR_UINT] = ""};
static const char *const to_word[] = {[SCALAR_FLOAT] = "floatBitsToUint", [SCALAR_INT] = "uint", [SCALAR_UINT] = ""};

/* The swizzle for one component; none for a scalar. */
static const char *component(const model_item *item, int index) {
    static const char swizzles[4][3] = {".x", ".y", ".z", ".w"};
    return item->type.components > 1 ? swizzles[index] : "";
}

static void put_member(FILE *out, const model_item *item) {
    fprintf(out, "%s %s", item->type.glsl, item->name);
    if (item->type.length) fprintf(out, "[%d]", item->type.length);
    fputs(";\n", out);
}

/* GLSL has no empty structs, so `first` is there to be the only member if need be. */
static void put_struct(FILE *out, const char *name, const char *first, const model_items *items) {
    fprintf(out, "struct %s {\n%s\n", name, first ? first : items->count ? "" : "uint shoal_nothing;");
    ITEMS_EACH(item, *items) {
        if (!first || strcmp(item->name, "id") != 0) put_member(out, item);
    }
    fputs("};\n", out);
}

void generate_particle(FILE *out, const model *m) {
    put_struct(out, "Particle", m->strand_length ? "uint id, strand, vertex;" : "uint id;", &m->fields);
    fprintf(out, "void shoal_identify(inout Particle p, uint id) {\np.id = id;\n%s}\n",
            m->strand_length ? "p.strand = id / SHOAL_STRAND_LENGTH;\np.vertex = id % SHOAL_STRAND_LENGTH;\n" : "");
    fputs("Particle shoal_new_particle(uint id) {\nParticle p;\n", out);
    ITEMS_EACH(field, m->fields) fprintf(out, "p.%s = %s(0);\n", field->name, field->type.glsl);
    /* With a population, the id is among the fields, and takes the place of the rank. */
    fputs("shoal_identify(p, id);\nreturn p;\n}\n"
          "Particle shoal_unpack(uint slot, ShoalWords w) {\nParticle p;\nshoal_identify(p, shoal_rank(slot, w));\n",
          out);
    ITEMS_EACH(field, m->fields) {
        for (int c = 0; c < field->type.components; c++)
            fprintf(out, "p.%s%s = %s(w.at[%d]);\n", field->name, component(field, c), from_word[field->type.scalar],
                    field->offset + c);
    }
    fprintf(out, "return p;\n}\nShoalWords shoal_pack(Particle p, uint rank) {\nShoalWords w;\n%s",
            m->neighbours ? "w.at[SHOAL_WORDS - 1] = rank;\n" : "");
    ITEMS_EACH(field, m->fields) {
        for (int c = 0; c < field->type.components; c++)
            fprintf(out, "w.at[%d] = %s(p.%s%s);\n", field->offset + c, to_word[field->type.scalar], field->name,
                    component(field, c));
    }
    fputs("return w;\n}\n", out);
}

void generate_finite_checks(FILE *out, const model *m) {
    static const char *const to_vec4[] = {"", ", 0, 0, 0", ", 0, 0", ", 0", ""};
    const char *before = "float shoal_add_floats(Particle p) { return";
    ITEMS_EACH(field, m->fields) {
        for (int c = 0; field->type.scalar == SCALAR_FLOAT && c < field->type.components; c++, before = " +")
            fprintf(out, "%s p.%s%s", before, field->name, component(field, c));
    }
    fputs("; }\nvoid shoal_check_fields(Particle p) {\n", out);
    ITEMS_EACH(field, m->fields) {
        if (field->type.scalar == SCALAR_FLOAT)
            fprintf(out, "shoal_check_field(%du, p.id, vec4(p.%s%s));\n", (int)(field - m->fields.at), field->name,
                    to_vec4[field->type.components]);
    }
    fputs("}\n", out);
}

static void put_params(FILE *out, const model *m, uint32_t members) {
    static const char block[] = "layout(std140, binding = SHOAL_PARAMS) uniform";
    if (!m->params.count) return;
    fprintf(out, "%s ShoalParams {\n", members > 1 ? "struct" : block);
    ITEMS_EACH(param, m->params) {
        put_member(out, param);
        if (param->type.length) fprintf(out, "int %s_count;\n", param->name);
    }
    if (members > 1) fprintf(out, "};\n%s ShoalTroupe { ShoalParams shoal_params[SHOAL_MEMBERS]; };\n", block);
    else fputs("} params;\n", out);
}

static void put_sums(FILE *out, const model *m) {
    static const char *const identities[][3] = {
        [REDUCE_SUM] = {"0", "0", "0"},
        [REDUCE_MIN] = {"3.402823466e38", "0x7fffffff", "0xffffffffu"},
        [REDUCE_MAX] = {"-3.402823466e38", "0x80000000u", "0"},
    };
    put_struct(out, "Sums", NULL, &m->sums);
    fprintf(out, "Sums shoal_no_sums() {\nSums s;\n%s", m->sums.count ? "" : "s.shoal_nothing = 0u;\n");
    ITEMS_EACH(sum, m->sums)
    fprintf(out, "s.%s = %s(%s);\n", sum->name, sum->type.glsl, identities[sum->reduce][sum->type.scalar]);
    fputs("return s;\n}\nvoid shoal_combine(inout Sums a, Sums b) {\n", out);
    ITEMS_EACH(sum, m->sums) {
        const char *name = sum->name;
        if (sum->reduce == REDUCE_SUM) fprintf(out, "a.%s += b.%s;\n", name, name);
        else fprintf(out, "a.%s = %s(a.%s, b.%s);\n", name, sum->reduce == REDUCE_MIN ? "min" : "max", name, name);
    }
    fputs("}\n", out);
}

void generate_sums_of_lane(FILE *out, const model *m) {
    fputs("Sums shoal_sums_of_lane(Sums s, uint apart) {\n", out);
    ITEMS_EACH(sum, m->sums) fprintf(out, "s.%s = subgroupShuffleXor(s.%s, apart);\n", sum->name, sum->name);
    fputs("return s;\n}\n", out);
}

void generate_declarations(FILE *out, const model *m, uint32_t members) {
    put_params(out, m, members);
    put_struct(out, "PerStep", NULL, &m->per_step);
    put_sums(out, m);
}

/* The loop's bound is hidden from the compiler: llvmpipe takes minutes over a large array's stores, once unrolled. */
static const char *put_each_element(FILE *out, const model_item *value) {
    if (!value->type.length) return "";
    fprintf(out, "for (uint i = shoal_run.two - 2u; i < %du; i++) ", value->type.length);
    return "[i]";
}

void generate_per_step(FILE *out, const model *m) {
    fputs("void shoal_clear_values() {\n", out);
    ITEMS_EACH(value, m->per_step) {
        const char *index = put_each_element(out, value);
        fprintf(out, "shoal_values.%s%s = %s(0);\n", value->name, index, value->type.glsl);
    }
    fputs("}\nvoid shoal_store_values(uint record) {\n", out);
    ITEMS_EACH(value, m->per_step) {
        const char *index = put_each_element(out, value);
        fprintf(out, "shoal_new_records[record].values.%s%s = shoal_values.%s%s;\n", value->name, index, value->name,
                index);
    }
    fputs("}\n", out);
}

static void put_arrays(FILE *out, const model *m, const char *layout, const char *name) {
    fprintf(out, "layout(std430, binding = %s {\n", layout);
    ITEMS_EACH(array, m->arrays) {
        fprintf(out, "layout(offset = %d) ", array->offset);
        put_member(out, array);
    }
    fprintf(out, "} %s;\n", name);
}

void generate_state(FILE *out, const model *m, const model_pass *pass) {
    if (m->population) fputs("uint living() { return shoal_living; }\n", out);
    if (m->arrays.count) put_arrays(out, m, "SHOAL_ARRAYS) restrict readonly buffer ShoalArrays", "arrays");
    if (pass && pass->writes_arrays)
        put_arrays(out, m, "SHOAL_NEW_ARRAYS) coherent buffer ShoalNewArrays", "new_arrays");
    if (!m->images.count) return;
    fputs("struct ShoalImages {\n", out);
    ITEMS_EACH(image, m->images) fprintf(out, "sampler%dD %s;\n", image->image.dimensions, image->name);
    fputs("};\nuniform ShoalImages images;\n", out);
}

void generate_target_checks(FILE *out, const model *m, const model_pass *pass, bool checks) {
    fputs("void shoal_check_targets(uint index, vec4 values[SHOAL_TARGETS]) {\n", out);
    for (int i = 0; checks && i < pass->target_count; i++)
        fprintf(out, "shoal_check_pixel(%du, %du, index, values[%d]);\n", pass->targets[i],
                m->images.at[pass->targets[i]].type.components, i);
    fputs("}\n", out);
}

static void put_texel_readers(FILE *out, const model *m) {
    fputs("uint shoal_slot_of(uint row) { return row; }\nuint shoal_row_of(uint slot) { return slot; }\n", out);
    ITEMS_EACH(image, m->images) {
        int unit = (int)(image - m->images.at), dimensions = image->image.dimensions;
        const char *glsl = image == m->position ? "vec3" : image->type.glsl;
        fprintf(out,
                "layout(binding = %d) uniform sampler%dD shoal_image%d;\nvec4 shoal_texel_%s(uint slot) {\n"
                "uvec2 size = uvec2(textureSize(shoal_image%d, 0));\n"
                "return texelFetch(shoal_image%d, ivec%d(uvec3(slot %% size.x, slot / size.x %% size.y, "
                "slot / size.x / size.y)), 0);\n}\n",
                unit, dimensions, unit, image->name, unit, unit, dimensions);
        fprintf(out, "%s shoal_field_%s(uint slot) { return %s(shoal_texel_%s(slot)); }\n", glsl, image->name, glsl,
                image->name);
    }
}

static void put_field_readers(FILE *out, const model *m) {
    fputs("uint shoal_row_of(uint slot) { return shoal_rank(slot, shoal_load(slot)); }\n", out);
    ITEMS_EACH(field, m->fields) {
        fprintf(out, "%s shoal_field_%s(uint slot) {\nShoalWords w = shoal_load(slot);\nreturn %s(", field->type.glsl,
                field->name, field->type.glsl);
        for (int c = 0; c < field->type.components; c++)
            fprintf(out, "%s%s(w.at[%d])", c ? ", " : "", from_word[field->type.scalar], field->offset + c);
        fputs(");\n}\n", out);
    }
}

void generate_point_readers(FILE *out, const model *m) {
    bool texels = m->position->kind == ITEM_IMAGE;
    (texels ? put_texel_readers : put_field_readers)(out, m);
    if (texels || !m->population) fputs("uint shoal_field_id(uint slot) { return shoal_row_of(slot); }\n", out);
}
