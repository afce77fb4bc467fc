// Nodes of tree.hpp in a snapshot, and with a port that is wrong. It prints TAP.
#include <fsmbot/snapshot.h>
#include <fsmbot/tree.hpp>

#include <array>
#include <cstdio>

using fsmbot::NodeStatus;

namespace {

int64_t last_count = 0;

class Forgetful : public fsmbot::StatefulActionNode {
    NodeStatus onStart() override {
        count_ = getInput<int64_t>("from").value_or(0);
        return onRunning();
    }

    NodeStatus onRunning() override {
        last_count = ++count_;
        return NodeStatus::RUNNING;
    }

  protected:
    int64_t count_ = 0;

  public:
    static fsmbot::PortsList providedPorts() {
        return {fsmbot::InputPort<int64_t>("from")};
    }
};

class Counter : public Forgetful {
    void onPersist(fsmbot_archive *archive) override {
        count_ = fsmbot_archive_integer(archive, "count", count_, 0, 100);
    }
};

// Ticks it, and ticks it once more in a new tree. Gives the first failure's text.
std::string tick_twice(const std::string &nodes) {
    fsmbot::Registry registry;
    registry.registerNodeType<Forgetful>("Forgetful");
    registry.registerNodeType<Counter>("Counter");
    fsmbot_load_options options = FSMBOT_INIT(fsmbot_load_options);
    options.actions = registry.actions();
    const std::string xml = "<root BTCPP_format='4'><BehaviorTree ID='T'><Sequence>" + nodes +
                            "</Sequence></BehaviorTree></root>";
    fsmbot_behaviour *behaviour = nullptr;
    fsmbot_diagnostic error{};
    std::array<char, 4096> bytes{};
    size_t length = 0;
    last_count = 0;
    bool is_well = fsmbot_behaviour_load_text(xml.data(), xml.size(), "t.xml", &options, &behaviour,
                                              &error) == FSMBOT_OK;
    for (int64_t now_ms = 0; now_ms < 2 && is_well; now_ms++) {
        fsmbot_snapshot_subject subject = FSMBOT_INIT(fsmbot_snapshot_subject);
        is_well =
            fsmbot_tree_new(behaviour, nullptr, nullptr, &subject.tree, &error) == FSMBOT_OK &&
            (length == 0 ||
             fsmbot_snapshot_read(&subject, bytes.data(), length, &error) == FSMBOT_OK) &&
            fsmbot_tree_tick(subject.tree, now_ms) == FSMBOT_OK &&
            fsmbot_snapshot_write(&subject, bytes.data(), bytes.size(), &length, &error) ==
                FSMBOT_OK;
        if (fsmbot_tree_error(subject.tree) != nullptr)
            error = *fsmbot_tree_error(subject.tree);
        fsmbot_tree_free(subject.tree);
    }
    fsmbot_behaviour_free(behaviour);
    return error.text;
}

void expect(const char *name, const char *nodes, const char *failure, int64_t count) {
    const std::string text = tick_twice(nodes);
    const bool is_right =
        last_count == count &&
        (*failure != '\0' ? text.find(failure) != std::string::npos : text.empty());
    std::printf("%s - %s\n", is_right ? "ok" : "not ok", name);
    if (!is_right)
        std::fprintf(stderr, "count %lld: %s\n", static_cast<long long>(last_count), text.c_str());
}

} // namespace

int main() {
    std::puts("1..3");
    expect("a node goes on with its members", "<Counter from='5'/>", "", 7);
    expect("members that are not named are refused", "<Forgetful from='5'/>", "no onPersist()", 6);
    expect("a node does not go on with a wrong port",
           "<Script code='n := 2.5'/><Counter from='{n}'/>", "whole number", 0);
}
