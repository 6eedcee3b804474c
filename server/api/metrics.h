/* What GET /metrics counts of the requests. */
#pragma once

void metrics_count_answer(unsigned status);
