#include "dynasweep/dynamics/systems.hpp"

#include "dynasweep/dynamics/compiled_system.hpp"
#include "systems/classics.hpp"
#include "systems/dynamo.hpp"

namespace dynasweep {

std::vector<std::shared_ptr<const System>> builtin_systems() {
  using namespace systems;
  return {
      make_system<Dynamo<DynamoForm::published>>(),
      make_system<Dynamo<DynamoForm::consistent>>(),
      make_system<Lorenz>(),
      make_system<Rossler>(),
      make_system<Rikitake>(),
      make_system<Rucklidge>(),
      make_system<Chua>(),
      make_system<HenonHeiles>(),
      make_system<Lorenz96>(),
      make_system<Duffing>(),
  };
}

std::shared_ptr<const System> builtin_system(std::string_view name) {
  for (const auto& system : builtin_systems()) {
    if (system->info().name == name) return system;
  }
  throw std::invalid_argument("no built-in system is named '" + std::string(name) + "'");
}

}  // namespace dynasweep
