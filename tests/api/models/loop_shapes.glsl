/*{
  "count": 64,
  "params": {"table": {"type": "float[8]", "default": [1, 2, 3, 4, 5, 6, 7, 8]}},
  "fields": {"position": "vec3", "more": "vec4"}
}*/
// Each loop finds the first entry above 4.5 from a different start, so neighbouring particles leave it at different times.
#define TWICE(statement) do { statement; statement; } while (false)

void init(inout Particle p) {}

void update(inout Particle p) {
    uint start = p.id % 8u, i;
    float found;

    i = start;
    for (;;) {
        found = params.table[i++];
        if (found > 4.5) break;
    }
    p.position.x = found;

    i = start;
    while (true) {
        found = float(++i);
        if (found > 4.5) break;
    }
    p.position.y = found;

    i = start;
    do found = params.table[i++];
    while (found < 4.5);
    p.position.z = found;

    i = start;
    while
        ((found = params.table[i++]) < 4.5);
    p.more.x = found;

    i = start;
    do {
        float seen = params.table[i++];
        int spins = 0;
        while (spins < 2) spins++;
        found = seen;
    } while (found < 4.5);
    p.more.y = found;

    if (start < 8u)
        for (i = start; true; i++) {
            if (params.table[i] < 4.5) continue;
            p.more.z = params.table[i];
            break;
        }
    else p.more.z = -1.0;

    i = start;
    do while (params.table[i] < 4.5) i++;
    while (false);
    p.more.w = 0.0;
    TWICE(p.more.w += 0.5 * params.table[i]);
}
