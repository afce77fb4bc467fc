// Nodes written as for BehaviorTree.CPP, with a type of their own, run on a simulated clock.
// With --model it prints them as a TreeNodesModel instead.
#include <fsmbot/tree.hpp>

#include <cstdio>

using fsmbot::NodeStatus;

struct Pose {
    double x, y, yaw;
};

template <> struct fsmbot::HostType<Pose> {
    static bool parse(void *, const char *text, void *item) {
        std::istringstream words(text);
        Pose &pose = *static_cast<Pose *>(item);
        char first = 0, second = 0;
        return words >> pose.x >> first >> pose.y >> second >> pose.yaw && first == ';' &&
               second == ';';
    }

    static constexpr fsmbot_type type = [] {
        fsmbot_type pose = FSMBOT_INIT(fsmbot_type);
        pose.id = FSMBOT_FIRST_HOST_TYPE;
        pose.name = "Pose";
        pose.item_size = sizeof(Pose);
        pose.parse = parse;
        return pose;
    }();
};

class Say : public fsmbot::SyncActionNode {
  public:
    explicit Say(std::string speaker) : speaker_(std::move(speaker)) {
    }

    static fsmbot::PortsList providedPorts() {
        return {fsmbot::InputPort<std::string>("message")};
    }

    NodeStatus tick() override {
        const auto message = getInput<std::string>("message");
        if (!message)
            throw std::runtime_error("there is nothing to say");
        std::printf("%s: %s\n", speaker_.c_str(), message->c_str());
        return NodeStatus::SUCCESS;
    }

  private:
    std::string speaker_;
};

class MoveArm : public fsmbot::StatefulActionNode {
  public:
    static fsmbot::PortsList providedPorts() {
        return {fsmbot::InputPort<Pose>("target"),
                fsmbot::InputPort<int>("ticks", 3, "How long the move takes"),
                fsmbot::OutputPort<double>("reached_x")};
    }

    NodeStatus onStart() override {
        return getInput("target", target_) && getInput("ticks", ticks_left_) ? NodeStatus::RUNNING
                                                                             : NodeStatus::FAILURE;
    }

    NodeStatus onRunning() override {
        if (--ticks_left_ > 0)
            return NodeStatus::RUNNING;
        setOutput("reached_x", target_.x);
        return NodeStatus::SUCCESS;
    }

    void onHalted() override {
        std::printf("the arm stops short of x = %g\n", target_.x);
    }

  private:
    Pose target_{};
    int ticks_left_ = 0;
};

static const char xml[] = R"(
<root BTCPP_format="4">
  <BehaviorTree>
    <Sequence>
      <MoveArm target="0.5;0;1.57" reached_x="{x}"/>
      <Script code="report := 'at x = ' .. x"/>
      <Say message="{report}"/>
      <Fallback>
        <Timeout msec="250"><MoveArm target="2;0;0" ticks="10"/></Timeout>
        <Say message="too slow"/>
      </Fallback>
    </Sequence>
  </BehaviorTree>
</root>)";

static void print_diagnostic(void *, const fsmbot_diagnostic *diagnostic) {
    char line[768];
    std::fprintf(stderr, "%s\n", fsmbot_diagnostic_format(diagnostic, line, sizeof line));
}

static bool run(const fsmbot::Registry &registry, const char *path) {
    fsmbot_env env = FSMBOT_INIT(fsmbot_env);
    env.log = print_diagnostic;
    fsmbot_load_options options = FSMBOT_INIT(fsmbot_load_options);
    options.env = &env;
    options.actions = registry.actions();
    fsmbot_behaviour *behaviour = nullptr;
    fsmbot_tree *tree = nullptr;
    fsmbot_status status = path ? fsmbot_behaviour_load(path, &options, &behaviour, nullptr)
                                : fsmbot_behaviour_load_text(xml, sizeof xml - 1, "example",
                                                             &options, &behaviour, nullptr);
    if (status == FSMBOT_OK)
        status = fsmbot_tree_new(behaviour, nullptr, &env, &tree, nullptr);
    for (int64_t now_ms = 0; status == FSMBOT_OK && fsmbot_tree_outcome(tree) <= FSMBOT_RUNNING;
         now_ms += 100)
        status = fsmbot_tree_tick(tree, now_ms);
    const bool has_succeeded = fsmbot_tree_outcome(tree) == FSMBOT_SUCCESS;
    fsmbot_tree_free(tree);
    fsmbot_behaviour_free(behaviour);
    return has_succeeded;
}

// usage: ported-nodes [--model | TREE.xml]
int main(int argc, char **argv) {
    fsmbot::Registry registry;
    registry.registerNodeType<Say>("Say", std::string("robot"));
    registry.registerNodeType<MoveArm>("MoveArm");
    if (argc < 2 || std::strcmp(argv[1], "--model") != 0)
        return run(registry, argv[1]) ? 0 : 1;
    std::string model(fsmbot_tree_model(registry.actions(), nullptr, 0) + 1, '\0');
    fsmbot_tree_model(registry.actions(), model.data(), model.size());
    std::fputs(model.c_str(), stdout);
    return 0;
}
