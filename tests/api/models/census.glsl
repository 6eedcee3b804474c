/*{
  "description": "Records each particle's neighbours in integers, so that the set can be checked exactly",
  "params": {"radius": {"type": "float", "default": 1, "min": 1e-12, "max": 1e12},
             "stretch": {"type": "float", "default": 1}},
  "fields": {"position": "vec3", "n": "int", "ids": "uvec2", "lowest": "uint", "highest": "int", "leftmost": "float"},
  "neighbours": {"radius": "radius",
                 "sums": {"n": "int", "ids": "uvec2", "lowest": {"type": "uint", "combine": "min"},
                          "highest": {"type": "int", "combine": "max"},
                          "leftmost": {"type": "float", "combine": "min"}}}
}*/
void init(inout Particle p) { p.position = vec3(p.id, 0, 0); }

void interact(Particle p, Particle q, inout Sums s) {
    s.n += 1;
    s.ids += uvec2(q.id, q.id * q.id);
    s.lowest = q.id;
    s.highest = int(q.id);
    s.leftmost = q.position.x;
}

void update(inout Particle p, Sums s) {
    p.n = s.n;
    p.ids = s.ids;
    p.lowest = s.lowest;
    p.highest = s.highest;
    p.leftmost = s.leftmost;
    if (params.stretch != 1.0) p.position = params.stretch * p.position.yzx;
}
