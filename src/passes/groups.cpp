// Checks group ids before their sort, if the host waits for that, and finds the groups' offsets after it. The tally
// does both by itself, and leaves only the search for the first faulty id.
#include "passes/fault.h"
#include "passes/passes.h"

namespace segsort {
namespace {

using namespace groups;

int threads(const Traits& traits, const Policy& policy) {
  return traits.answer == Answer::kGroups ? policy.answer.threads : 0;
}

void prepare(const Route& route, Params& params) { params.groups.offsets_of_row = route.problem.offsets_of_groups; }

void carve_workspace(const Route& /*route*/, Arena& arena, Params& params) {
  params.groups.first_fault = arena.take<bounds::FaultCode>(1);
}

void check(const Route& route, Params& params, Launcher& launcher) {
  const AnswerPolicy& policy = route.policy.answer;
  params.groups.step = Step::kClear;
  launcher.launch(1);
  params.groups.step = Step::kCheck;
  launcher.launch(route.problem.items / policy.moves_in_flight / policy.threads + 1);
  bounds::Report report{};
  launcher.read(&report.first, params.groups.first_fault, sizeof(report.first));
  if (report.first.number == 0) return;
  const std::size_t size = route.problem.id_size;
  launcher.read(&report.numbers[1], static_cast<const char*>(params.args.keys[kInput]) + report.first.index() * size,
                size);
  throw FaultySegments(route, report);
}

void launch(const Route& route, const Stage& stage, Params& params, Launcher& launcher) {
  if (stage.phase == Phase::kPrepare) return check(route, params, launcher);
  if (route.tallies_groups()) {  // which has written nothing if it has found a fault
    u32 has_faulty_ids = 0;
    launcher.read(&has_faulty_ids, params.tally.has_faulty_ids, sizeof(has_faulty_ids));
    if (has_faulty_ids != 0) check(route, params, launcher);
    return;
  }
  const int threads = route.policy.answer.threads;
  const i64 searches = route.problem.segments * (route.problem.k + 2);
  Tables& tables = params.groups;
  tables.step = Step::kFindOffsets;
  tables.searches_by_warps = searches * kWarpSize <= launcher.resident_blocks() * threads;
  launcher.launch(ceil_div<i64>(searches * (tables.searches_by_warps ? kWarpSize : 1), threads));
}

}  // namespace

const Pass kGroupsPass{
    .name = "groups", .threads = threads, .prepare = prepare, .carve_workspace = carve_workspace, .launch = launch};

}  // namespace segsort
