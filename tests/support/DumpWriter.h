// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace driftscope::test {

using Dimensions = std::vector<std::int64_t>;

struct TensorStatistics
{
    std::optional<double> max;
    std::optional<double> min;
    std::optional<double> mean;
    std::optional<double> norm;
};

/// One argument or result. Numbers, booleans, strings and nullptr convert to it; the functions below make the rest.
struct Item
{
    Item(std::nullptr_t = nullptr) { }
    Item(bool flag);
    Item(int number);
    Item(double number);
    Item(const char *text);

    /// A copy whose requires_grad is @p flag. By default it is true for floating-point tensors.
    Item requiringGrad(bool flag) const;

    std::string json = "null"; ///< Of a plain value.
    std::optional<std::vector<Item>> elements; ///< Of a list.
    std::optional<Dimensions> shape; ///< Of a tensor, like the rest.
    DType dtype = DType::Float32;
    std::optional<std::vector<double>> values;
    TensorStatistics statistics;
    bool requiresGrad = false;
};

/// Rounds @p values to @p dtype and computes the statistics from them. Float8 and complex types are not supported.
Item tensor(Dimensions shape, std::vector<double> values, DType dtype = DType::Float32);
/// Normally distributed values that depend only on @p seed.
Item randomTensor(const Dimensions &shape, unsigned seed, DType dtype = DType::Float32);
/// A tensor of any dtype that has statistics but no values, and so no file and no checksum.
Item summarized(Dimensions shape, TensorStatistics statistics, DType dtype = DType::Float32);
Item getList(std::vector<Item> elements);
Item processGroup(const Dimensions &ranks);
/// Anything else, as it stands in dump.json: R"({"type": "slice", "value": [1, null, 2]})".
Item rawJson(std::string json);

/// One node. It stays valid, and can be changed, for as long as its writer lives.
class Call
{
public:
    Call &in(std::vector<Item> inputs);
    Call &keyword(std::string name, Item value);
    /// In a gradient node, the gradient of that parameter.
    Call &parameter(std::string name, Item value);
    Call &out(std::vector<Item> outputs);
    /// Adds a frame to the stack, outside those added before.
    Call &at(const std::string &file, int line, const std::string &code = {}, const std::string &function = "forward");
    /// Adds a plain field to the record: field("is_recompute", "true").
    Call &field(std::string name, std::string json);
    /// Overrides the parent in construct.json. Empty is the top level.
    Call &under(std::string parent);
    Call &inMicroStep(int step);
    /// Leaves the node out of dump.json, as msprobe does with views and casts.
    Call &withoutRecord();

    const std::string &name() const { return m_name; }

private:
    friend class DumpWriter;
    friend class DumpFiles;
    enum class Form : std::uint8_t { Forward, Backward, Gradient };
    using Named = std::vector<std::pair<std::string, Item>>;

    std::string m_name;
    std::string m_stem;
    std::string m_parent;
    Form m_form = Form::Forward;
    std::vector<Item> m_inputs;
    Named m_keywords;
    Named m_parameters;
    std::vector<Item> m_outputs;
    std::vector<std::pair<std::string, std::string>> m_fields;
    std::vector<std::string> m_frames;
    std::optional<int> m_microStep;
    bool m_hasRecord = true;
};

struct DumpOptions
{
    std::string task = "statistics"; ///< "tensor" also writes .npy files; "structure" writes no records.
    std::string level = "mix"; ///< "L0" leaves out APIs; "L1" leaves out modules and the hierarchy.
    std::string framework = "pytorch"; ///< "mindspore" writes Cell names and its dtypes; empty leaves the key out.
    bool checksums = false;
};

/// Writes a dump directory in msprobe's format. Make the calls in the order in which a run would:
///
///     DumpWriter run({.task = "tensor"});
///     Call &fc = run.enter("fc", "Linear").in({x}).parameter("weight", w).out({y});
///     Call &linear = run.api("Functional.linear").in({x, w, nullptr}).out({y}).at("model.py", 7, "y = self.fc(x)");
///     run.leave();
///     run.enterBackward(fc).in({dy}).out({dx});
///     run.backward(linear).in({dy}).out({dx, dw});
///     run.gradient(fc).parameter("weight", dw);
///     run.leave();
///     const std::string file = run.write(directory + "/step0/rank0");
class DumpWriter
{
public:
    explicit DumpWriter(DumpOptions options = {});
    DumpWriter(DumpWriter &&) noexcept = default;
    DumpWriter &operator=(DumpWriter &&) noexcept = default;

    /// The next call of "Torch.matmul", say, inside the open module.
    Call &api(const std::string &name);
    /// Opens the next call of a module. @p path is the whole path: "blocks.0.fc".
    Call &enter(const std::string &path, const std::string &className);
    Call &enterBackward(const Call &forward);
    /// Closes the innermost open module and returns it.
    Call &leave();
    /// A module with nothing inside.
    Call &module(const std::string &path, const std::string &className);
    /// The backward node of an API call, or of a module with nothing inside.
    Call &backward(const Call &forward);
    Call &gradient(const Call &module);

    /// Creates @p directory and writes the three JSON files and any tensors. Returns the path of dump.json.
    std::string write(const std::string &directory) const;

private:
    Call &start(const std::string &stem, std::string name, Call::Form form);
    std::string nextNumber(const std::string &counter);

    DumpOptions m_options;
    std::deque<Call> m_calls; ///< In the order in which they started.
    std::vector<Call *> m_open;
    std::vector<const Call *> m_finished;
    std::map<std::string, int> m_counters;
};

} // namespace driftscope::test
