// Graphs, their nodes, and the capture of streams.
#pragma once

#include "buffers.h"
#include "copies.h"
#include "devices.h"
#include "kernels.h"
#include "threads.h"
#include "transfer_shapes.h"

class Graph {
 public:
  Graph() { REQUIRE(hipGraphCreate(&graph_, 0)); }
  // Takes over a graph that another call made.
  explicit Graph(hipGraph_t graph) : graph_(graph) {}
  Graph(const Graph&) = delete;
  ~Graph() {
    if (graph_) CLEANUP(hipGraphDestroy(graph_));
  }

  operator hipGraph_t() const { return graph_; }

 private:
  hipGraph_t graph_ = nullptr;
};

class GraphExec {
 public:
  explicit GraphExec(hipGraph_t graph) {
    REQUIRE(hipGraphInstantiate(&exec_, graph, nullptr, nullptr, 0));
  }
  // Takes over an executable graph that another call made.
  explicit GraphExec(hipGraphExec_t exec) : exec_(exec) {}
  GraphExec(const GraphExec&) = delete;
  ~GraphExec() {
    if (exec_) CLEANUP(hipGraphExecDestroy(exec_));
  }

  operator hipGraphExec_t() const { return exec_; }

  // Launches the graph and waits for it.
  void run(hipStream_t stream = nullptr) const {
    REQUIRE(hipGraphLaunch(exec_, stream));
    REQUIRE(hipStreamSynchronize(stream));
  }

 private:
  hipGraphExec_t exec_ = nullptr;
};

// Captures a stream, and ends the capture if the case stops early. Make it after the buffers:
// allocating, freeing and reading device memory all break an open capture.
class Capture {
 public:
  enum Begun { kBegun };

  explicit Capture(hipStream_t stream, hipStreamCaptureMode mode = hipStreamCaptureModeGlobal)
      : stream_(stream) {
    REQUIRE(hipStreamBeginCapture(stream, mode));
  }
  // Guards a capture that another call began.
  Capture(hipStream_t stream, Begun) : stream_(stream) {}
  Capture(const Capture&) = delete;

  ~Capture() {
    // Ending an invalidated capture fails by design, so the status is not reported.
    hipGraph_t graph = nullptr;
    if (open_ && hipStreamEndCapture(stream_, &graph) == hipSuccess && graph) {
      CLEANUP(hipGraphDestroy(graph));
    }
  }

  // The caller owns the result: `Graph graph(capture.end());`
  hipGraph_t end() {
    hipGraph_t graph = nullptr;
    REQUIRE(hipStreamEndCapture(release(), &graph));
    return graph;
  }

  // For a case that ends the capture itself.
  hipStream_t release() {
    open_ = false;
    return stream_;
  }

 private:
  hipStream_t stream_;
  bool open_ = true;
};

inline hipGraphNode_t add_empty(hipGraph_t graph, std::vector<hipGraphNode_t> after = {}) {
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddEmptyNode(&node, graph, after.empty() ? nullptr : after.data(), after.size()));
  return node;
}

inline std::vector<hipGraphNode_t> add_empty_nodes(hipGraph_t graph, int count) {
  std::vector<hipGraphNode_t> nodes;
  for (int i = 0; i < count; ++i) nodes.push_back(add_empty(graph));
  return nodes;
}

// Five empty nodes, with the edges 0>2 1>2 1>3 2>3 2>4.
inline std::vector<hipGraphNode_t> add_forks_and_joins(hipGraph_t graph) {
  std::vector<hipGraphNode_t> nodes = add_empty_nodes(graph, 2);
  nodes.push_back(add_empty(graph, nodes));
  nodes.push_back(add_empty(graph, {nodes[1], nodes[2]}));
  nodes.push_back(add_empty(graph, {nodes[2]}));
  return nodes;
}

// For decltype. The driver-style fill node had a type of its own for its parameters before HIP 7.0.
template <typename Node, typename Owner, typename Nodes, typename Fill, typename Context>
Fill node_fill_taken_by(hipError_t (*)(Node, Owner, Nodes, size_t, const Fill*, Context));

inline hipGraphNode_t add_fill(hipGraph_t graph, const Buffer& buffer, unsigned value,
                               hipGraphNode_t after = nullptr) {
  const hipMemsetParams fill = fill_of(buffer, value);
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddMemsetNode(&node, graph, after ? &after : nullptr, after ? 1 : 0, &fill));
  return node;
}

inline hipGraphNode_t add_copy(hipGraph_t graph, const TransferStep& step, hipMemcpyKind kind) {
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, step.first_written(), step.first_read(),
                                  step.width, kind));
  return node;
}

// A node that takes a while, and counts when it is done.
inline hipGraphNode_t add_pause(hipGraph_t graph, const Counter& done) {
  hipHostNodeParams pause{};
  pause.userData = done.data();
  pause.fn = [](void* count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    Counter::bump(count);
  };
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddHostNode(&node, graph, nullptr, 0, &pause));
  return node;
}

inline hipGraphNode_t add_store(hipGraph_t graph, const Buffer& out, int value) {
  StoreArguments arguments(out, value);
  const auto parameters = arguments.node<hipKernelNodeParams>((const void*)store_value);
  hipGraphNode_t node = nullptr;
  REQUIRE(hipGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  return node;
}

inline size_t node_count(hipGraph_t graph) {
  size_t count = 12345;
  REQUIRE(hipGraphGetNodes(graph, nullptr, &count));
  return count;
}

inline size_t edge_count(hipGraph_t graph) {
  size_t count = 12345;
  REQUIRE(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

// The places of some nodes among at most ten, as sorted digits. An unknown node is "?".
inline std::string order_places(const std::vector<hipGraphNode_t>& some,
                                const std::vector<hipGraphNode_t>& nodes) {
  std::string places;
  for (const hipGraphNode_t node : some) {
    const auto found = std::find(nodes.begin(), nodes.end(), node);
    places += found == nodes.end() ? '?' : static_cast<char>('0' + (found - nodes.begin()));
  }
  std::sort(places.begin(), places.end());
  return places;
}

// The edges that lead to some nodes, as text such as "0>2 1>3", where each number is a node's
// place.
inline std::string order_edges(const std::vector<hipGraphNode_t>& nodes) {
  std::vector<std::string> edges;
  for (const hipGraphNode_t node : nodes) {
    size_t count = 0;
    REQUIRE(hipGraphNodeGetDependencies(node, nullptr, &count));
    std::vector<hipGraphNode_t> before(count);
    if (count > 0) REQUIRE(hipGraphNodeGetDependencies(node, before.data(), &count));
    for (const hipGraphNode_t from : before) {
      edges.push_back(order_places({from}, nodes) + ">" + order_places({node}, nodes));
    }
  }
  std::sort(edges.begin(), edges.end());
  std::string text;
  for (const std::string& edge : edges) text += (text.empty() ? "" : " ") + edge;
  return text;
}

// An object with one reference, which counts its own destruction.
inline hipUserObject_t user_object(const Counter& destroyed) {
  hipUserObject_t object = nullptr;
  start_runtime();
  REQUIRE(hipUserObjectCreate(&object, destroyed.data(), Counter::bump, 1,
                              hipUserObjectNoDestructorSync));
  return object;
}

inline hipMemAllocNodeParams allocation_of(size_t size) {
  hipMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = hipMemAllocationTypePinned;
  allocation.poolProps.location = first_device();
  allocation.bytesize = size;
  return allocation;
}

// Runs a graph that allocates this much and frees it again.
inline void run_allocating_graph(size_t size) {
  Graph graph;
  hipMemAllocNodeParams allocation = allocation_of(size);
  hipGraphNode_t allocate = nullptr, release = nullptr;
  REQUIRE(hipGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &allocation));
  REQUIRE(hipGraphAddMemFreeNode(&release, graph, &allocate, 1, allocation.dptr));
  GraphExec(graph).run();
}

inline uint64_t graph_memory(hipGraphMemAttributeType which) {
  uint64_t bytes = UINT64_MAX;
  REQUIRE(hipDeviceGetGraphMemAttribute(0, which, &bytes));
  return bytes;
}

inline hipGraph_t clone_of(hipGraph_t graph) {
  hipGraph_t clone = nullptr;
  REQUIRE(hipGraphClone(&clone, graph));
  return clone;
}

inline hipError_t update_executable(hipGraphExec_t exec, hipGraph_t graph) {
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};
  return hipGraphExecUpdate(exec, graph, &culprit, &result);
}

template <int kValue>
void store_on_host(void* out) {
  *static_cast<int*>(out) = kValue;
}
