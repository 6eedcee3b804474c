/*{
  "description": "Counts its steps and adds up its parameters, so that any state can be predicted",
  "count": 67, "dt": 0.25, "max_dt": 4,
  "params": {"credit": {"type": "int", "default": 1, "min": -100, "max": 100},
             "debit": {"type": "int", "default": 0, "min": -100, "max": 100}},
  "fields": {"position": "vec3", "ticks": "uint", "balance": "int", "pair": "vec2"},
  "measures": {"ticks": {"max": "float(p.ticks)"}}
}*/
void init(inout Particle p) {
    p.position = vec3(p.id, 0, 0);
    p.pair = vec2(random(), params.credit);
}

void update(inout Particle p) {
    p.ticks += 1u;
    p.balance += params.credit - params.debit;
    p.position.y = float(p.ticks);
}
