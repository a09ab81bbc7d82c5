<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
    <context>
        <name>StoredMessage</name>
        <message>
            <source>Usage: driftscope [TARGET [BENCH]] [OPTION...]

Shows where two msprobe dumps diverge. TARGET and BENCH are dump files, or any folders above
them. TARGET alone is checked for overflow, and may be a saved .drift file.

%1
Examples:
%2</source>
            <translation>用法：driftscope [TARGET [BENCH]] [OPTION...]

显示两份 msprobe dump 在何处出现偏差。TARGET 和 BENCH 是 dump 文件或其任意上级目录。
只给出 TARGET 时检查溢出；TARGET 也可以是已保存的 .drift 文件。

%1
示例：
%2</translation>
        </message>
        <message>
            <source>A matrix has two axes, and this has shape %1.</source>
            <translation>矩阵应有两个轴，而它的形状是 %1。</translation>
        </message>
        <message>
            <source>The file is cut short.</source>
            <translation>文件不完整。</translation>
        </message>
        <message>
            <source>There is no command "%1". The commands are compare and merge.</source>
            <translation>没有命令“%1”。可用的命令是 compare 和 merge。</translation>
        </message>
        <message>
            <source>--format takes xlsx, csv, html, drift or none, and not "%1".</source>
            <translation>--format 接受 xlsx、csv、html、drift 或 none，不接受“%1”。</translation>
        </message>
        <message>
            <source>A shard writes only its parts. Ask the merge command for other files.</source>
            <translation>分片任务只写出自己的分片。其他文件请通过 merge 命令生成。</translation>
        </message>
        <message>
            <source>Shard %1/%2 is done. Parts written: %3. Parts kept from before: %4.</source>
            <translation>分片任务 %1/%2 已完成。写入 %3 个分片，沿用 %4 个分片。</translation>
        </message>
        <message>
            <source>merge takes one folder: the one that the shards wrote their parts to.</source>
            <translation>merge 接受一个目录：各分片任务写入分片的目录。</translation>
        </message>
        <message>
            <source>Start with a command, compare or merge. See --help.</source>
            <translation>请以命令 compare 或 merge 开头。参见 --help。</translation>
        </message>
        <message>
            <source>Looking for causes (%1%)</source>
            <translation>正在查找原因（%1%）</translation>
        </message>
        <message>
            <source>The result cannot be printed: %1.</source>
            <translation>无法输出结果：%1。</translation>
        </message>
        <message>
            <source>The file cannot be read: %1.</source>
            <translation>无法读取文件：%1。</translation>
        </message>
        <message>
            <source>This is not msprobe's compare.json: %1</source>
            <translation>这不是 msprobe 的 compare.json：%1</translation>
        </message>
        <message>
            <source>Only -m auto is supported. The kind of dump is recognised without a flag.</source>
            <translation>只支持 -m auto。dump 的种类会自动识别。</translation>
        </message>
        <message>
            <source>The argument "%1" belongs to no option. A path with spaces needs quotes.</source>
            <translation>参数“%1”不属于任何选项。含空格的路径需要加引号。</translation>
        </message>
        <message>
            <source>Name the dump to look at with -tp. See --help.</source>
            <translation>请用 -tp 指定要查看的 dump。参见 --help。</translation>
        </message>
        <message>
            <source>There is not enough memory. Fewer threads need less: set DRIFTSCOPE_THREADS.</source>
            <translation>内存不足。减少线程可降低内存占用：请设置 DRIFTSCOPE_THREADS。</translation>
        </message>
        <message>
            <source>The run under test: a dump.json, or any folder above one.</source>
            <translation>待测的运行：dump.json 或其任意上级目录。</translation>
        </message>
        <message>
            <source>Compare one share of the steps and ranks, and write parts to merge.</source>
            <translation>比对一部分 step 和 rank，并写出待合并的分片。</translation>
        </message>
        <message>
            <source>Where reports go. The default is ./output.</source>
            <translation>报告的输出目录，默认为 ./output。</translation>
        </message>
        <message>
            <source>There is no option %1. See --help.</source>
            <translation>没有选项 %1。参见 --help。</translation>
        </message>
        <message>
            <source>%1 needs a value: %2.</source>
            <translation>%1 需要一个值：%2。</translation>
        </message>
        <message>
            <source>This is inside the tensor folder of a dump. Choose another place.</source>
            <translation>该位置在 dump 的张量目录内，请另选位置。</translation>
        </message>
        <message>
            <source>Reports cannot be written to this folder: %1.</source>
            <translation>无法向该目录写入报告：%1。</translation>
        </message>
        <message>
            <source>There is no translation for the language "%1".</source>
            <translation>没有语言“%1”的翻译。</translation>
        </message>
        <message>
            <source>The ranks of the two runs hold different shares of the model, but their layout is not clear, so they are not merged. Dump every rank, or give --tp and --pp.</source>
            <translation>两次运行的各 rank 持有模型的不同部分，但布局不明，因此未合并。请 dump 所有 rank，或给出 --tp 和 --pp。</translation>
        </message>
        <message>
            <source>Compared as one model, laid out with tp=%1, pp=%2 and dp=%3.</source>
            <translation>已作为一个整体模型比对，布局为 tp=%1、pp=%2、dp=%3。</translation>
        </message>
        <message>
            <source>This target dump was not compared, because the bench has none to pair it with.</source>
            <translation>未比对这份待测 dump，因为标杆侧没有可与之配对的 dump。</translation>
        </message>
        <message>
            <source>This bench dump was left out, because the target has none to pair it with.</source>
            <translation>已忽略这份标杆 dump，因为待测侧没有可与之配对的 dump。</translation>
        </message>
        <message>
            <source>Paired with %1 by order alone, because the folder names differ.</source>
            <translation>目录名不同，仅按顺序与 %1 配对。</translation>
        </message>
        <message>
            <source>Paired with %1, going by the model inputs of the two runs.</source>
            <translation>根据两次运行的模型输入，与 %1 配对。</translation>
        </message>
        <message>
            <source>--%1 takes numbers and ranges from 0 to %2, such as 0,2,4-7, and not "%3".</source>
            <translation>--%1 接受 0 到 %2 的数字和范围，例如 0,2,4-7，不接受“%3”。</translation>
        </message>
        <message>
            <source>--rules takes rounding, exact, msprobe or msprobe-classic, and not "%1".</source>
            <translation>--rules 接受 rounding、exact、msprobe 或 msprobe-classic，不接受“%1”。</translation>
        </message>
        <message>
            <source>--%1 takes a count from 1 to 65535, and not "%2".</source>
            <translation>--%1 接受 1 到 65535 的数量，不接受“%2”。</translation>
        </message>
        <message>
            <source>--vpp above 1 needs --pp above 1.</source>
            <translation>--vpp 大于 1 时，--pp 也必须大于 1。</translation>
        </message>
        <message>
            <source>--order takes names as in tp-cp-ep-dp-pp, and not "%1".</source>
            <translation>--order 接受形如 tp-cp-ep-dp-pp 的名称，不接受“%1”。</translation>
        </message>
        <message>
            <source>Who judges: rounding (default), exact, msprobe or msprobe-classic.</source>
            <translation>判定规则：rounding（默认）、exact、msprobe 或 msprobe-classic。</translation>
        </message>
        <message>
            <source>A second healthy run, which shows how large rounding noise is.</source>
            <translation>另一次正常的运行，用于测量舍入噪声的大小。</translation>
        </message>
        <message>
            <source>Findings marked as harmless, which leave a match.</source>
            <translation>已标记为无害的发现，它们不影响“一致”的结论。</translation>
        </message>
        <message>
            <source>Pipeline stages to merge. Without --tp and --pp, the dumps tell the layout.</source>
            <translation>要合并的流水线阶段数。不给出 --tp 和 --pp 时，从 dump 推断布局。</translation>
        </message>
        <message>
            <source>Pair modules as this layer mapping says.</source>
            <translation>按此 layer 映射配对模块。</translation>
        </message>
        <message>
            <source>Pair modules as this cell mapping says.</source>
            <translation>按此 cell 映射配对模块。</translation>
        </message>
        <message>
            <source>Pair operators as this API mapping says.</source>
            <translation>按此 API 映射配对算子。</translation>
        </message>
        <message>
            <source>Pair tensors as this data mapping says.</source>
            <translation>按此 data 映射配对张量。</translation>
        </message>
        <message>
            <source>Multiply tensors by matrices first, as this matmul.yaml says.</source>
            <translation>按此 matmul.yaml，先将张量与矩阵相乘。</translation>
        </message>
        <message>
            <source>Also judge the rows that a grouped matmul never wrote.</source>
            <translation>同时判定分组矩阵乘未写入的行。</translation>
        </message>
        <message>
            <source>Accepted, and always on: call numbers need not agree.</source>
            <translation>仅为兼容，始终开启：调用序号无需一致。</translation>
        </message>
        <message>
            <source>--consistent_check and --backend fsdp or megatron go together.</source>
            <translation>--consistent_check 必须与 --backend fsdp 或 megatron 同用。</translation>
        </message>
        <message>
            <source>A noise run is measured against the bench, and no bench was given.</source>
            <translation>噪声运行需与标杆比对，但没有给出标杆。</translation>
        </message>
        <message>
            <source>The noise run has no dump for this one, so its noise is estimated.</source>
            <translation>噪声运行中没有对应的 dump，因此噪声为估计值。</translation>
        </message>
        <message>
            <source>A saved comparison holds both runs, and takes no other dump.</source>
            <translation>已保存的比对结果包含两次运行，不接受其他 dump。</translation>
        </message>
        <message>
            <source>This part is missing. Run the shards again: finished parts are kept.</source>
            <translation>缺少该分片。请重新运行分片任务，已完成的分片会保留。</translation>
        </message>
        <message>
            <source>This part was made with other options. Run the shards again.</source>
            <translation>该分片是用其他选项生成的。请重新运行分片任务。</translation>
        </message>
        <message>
            <source>Shard %1/%2 is missing: it left no plan here, or had other options.</source>
            <translation>缺少分片任务 %1/%2：它没有在此留下计划，或使用了其他选项。</translation>
        </message>
        <message>
            <source>No shard has written here. Give the folder that compare --shard got as -o.</source>
            <translation>没有分片任务向这里写入。请给出 compare --shard 的 -o 目录。</translation>
        </message>
        <message>
            <source>--shard auto found no task number. Run it under srun, mpirun or torchrun, or give --shard I/N.</source>
            <translation>--shard auto 未找到任务编号。请在 srun、mpirun 或 torchrun 下运行，或给出 --shard I/N。</translation>
        </message>
        <message>
            <source>--shard takes auto, or I/N with I from 0 to N - 1, and not "%1".</source>
            <translation>--shard 接受 auto 或 I/N（I 为 0 到 N - 1），不接受“%1”。</translation>
        </message>
        <message>
            <source>A result file holds both runs. Open it by itself.</source>
            <translation>结果文件已包含两次运行，请单独打开。</translation>
        </message>
        <message>
            <source>The demo cannot be unpacked into this folder.</source>
            <translation>无法将示例解压到该目录。</translation>
        </message>
        <message>
            <source>--size takes a width and a height up to 8192, such as 1366x768, and not "%1".</source>
            <translation>--size 接受不超过 8192 的宽和高，例如 1366x768，不接受“%1”。</translation>
        </message>
        <message>
            <source>--theme takes light or dark, and not "%1".</source>
            <translation>--theme 接受 light 或 dark，不接受“%1”。</translation>
        </message>
        <message>
            <source>There is no display for the window. Use driftscope-cli, or --screenshot.</source>
            <translation>没有可用于窗口的显示设备。请使用 driftscope-cli 或 --screenshot。</translation>
        </message>
        <message>
            <source>There is no view "%1". See --help.</source>
            <translation>没有视图“%1”。参见 --help。</translation>
        </message>
        <message>
            <source>The preset for training against inference matched no module. It needs dumps of level L0 or mix, with the training run as the target.</source>
            <translation>训推比对预设没有匹配到任何模块。它需要 L0 或 mix 级别的 dump，并以训练作为待测侧。</translation>
        </message>
        <message>
            <source>The same happens at %1 more nodes, next at %2.</source>
            <translation>另有 %1 个节点出现同样的情况，下一个是 %2。</translation>
        </message>
        <message>
            <source>None of the %1 matrix products is more precise, so all of them probably share this cause.</source>
            <translation>%1 个矩阵乘中没有一个更精确，因此它们很可能都源于同一原因。</translation>
        </message>
        <message>
            <source>A tensor on one side and a plain value on the other.</source>
            <translation>一侧是张量，另一侧是普通值。</translation>
        </message>
        <message>
            <source>The runs use different precisions throughout, so rounding is judged by the coarser one.</source>
            <translation>两次运行整体使用不同的精度，因此按较低的精度判定舍入。</translation>
        </message>
        <message>
            <source>%1 arguments differ without a visible effect.</source>
            <translation>%1 个参数不同，但没有可见的影响。</translation>
        </message>
        <message>
            <source>%1 calls are on one side only, and no error was traced to them.</source>
            <translation>%1 个调用只出现在一侧，没有误差追溯到它们。</translation>
        </message>
        <message>
            <source>Only rounding and a tie separate the runs: %1</source>
            <translation>两次运行只有舍入和并列取值的差别：%1</translation>
        </message>
        <message>
            <source>Every difference fits rounding; the first is at %1.</source>
            <translation>所有差异都符合舍入；第一处在 %1。</translation>
        </message>
        <message>
            <source>As far as statistics show, every difference fits rounding; the first is at %1.</source>
            <translation>就统计量来看，所有差异都符合舍入；第一处在 %1。</translation>
        </message>
        <message>
            <source>The first bitwise difference is at %1, and its size fits rounding.</source>
            <translation>第一处按位差异在 %1，其大小符合舍入。</translation>
        </message>
        <message>
            <source>The data that reaches %1 as %2 already differs.</source>
            <translation>作为 %2 传入 %1 的数据已经不同。</translation>
        </message>
        <message>
            <source>No recorded call produced this tensor. Check the samples, their order, the seeds and any buffer that holds it before blaming an operator.</source>
            <translation>该张量不是由任何已记录的调用产生的。归因于算子之前，请先检查样本、样本顺序、随机种子以及存放它的缓冲区。</translation>
        </message>
        <message>
            <source>Error arrives in %1: what this rank put in agrees, what it got back does not.</source>
            <translation>误差在 %1 处传入：本 rank 送出的数据一致，收回的不一致。</translation>
        </message>
        <message>
            <source>Only the target runs %1, and what comes of it differs from the bench by %2.</source>
            <translation>只有待测侧执行 %1，其结果与标杆侧相差 %2。</translation>
        </message>
        <message>
            <source>Check that the two implementations compute the same thing: scale, mask and order. Or run the same one on both sides.</source>
            <translation>请检查两种实现的计算是否相同：缩放、掩码和顺序。或在两侧使用同一种实现。</translation>
        </message>
        <message>
            <source>A value changes between %1, where it agrees, and %2, where it is off by %3.</source>
            <translation>某个值在 %1 处一致，到 %2 处却偏差 %3。</translation>
        </message>
        <message>
            <source>%1 receives %2 off by %3, though the calls before it agree.</source>
            <translation>%1 收到的 %2 偏差 %3，而它之前的调用都一致。</translation>
        </message>
        <message>
            <source>An operator that the dump leaves out may lie between them, or memory may have been overwritten. Dump again with risk_level ALL to tell which.</source>
            <translation>两者之间可能有未被 dump 的算子，也可能是内存被覆盖。请用 risk_level ALL 重新 dump 以确定。</translation>
        </message>
        <message>
            <source>A tie is no fault. Fix the choice or compute the scores in float32 to compare what follows.</source>
            <translation>并列不是故障。请固定选择结果或用 float32 计算分数，以便比对后续内容。</translation>
        </message>
        <message>
            <source>%1 seems to choose differently from the bench, and later values follow that choice.</source>
            <translation>%1 的选择似乎与标杆侧不同，后续的值随之改变。</translation>
        </message>
        <message>
            <source>%1 chooses wrongly for %2 of %3 tokens: the scores are no tie.</source>
            <translation>%1 对 %3 个 token 中的 %2 个作了错误的选择：分数并非并列。</translation>
        </message>
        <message>
            <source>The scores of the two choices are at most %1 apart; the first such token is number %2.</source>
            <translation>两种选择的分数最多相差 %1；第一个这样的 token 是第 %2 号。</translation>
        </message>
        <message>
            <source>%1 is off by %2, far more than the values saved before it.</source>
            <translation>%1 偏差 %2，远大于在它之前保存的值。</translation>
        </message>
        <message>
            <source>The gradient that reaches %1 is off by %2, though the steps before it agree.</source>
            <translation>传入 %1 的梯度偏差 %2，而之前的步骤都一致。</translation>
        </message>
        <message>
            <source>%1 turns matching inputs into a result that is off by %2.</source>
            <translation>%1 的输入一致，结果却偏差 %2。</translation>
        </message>
        <message>
            <source>This operator draws random numbers, which devices do differently. Switch it off on both sides.</source>
            <translation>该算子使用随机数，不同设备生成的随机数不同。请在两侧都关闭它。</translation>
        </message>
        <message>
            <source>The relative error of %1 is %2; inputs and rounding explain about %3.</source>
            <translation>%1 的相对误差为 %2；输入和舍入约可解释 %3。</translation>
        </message>
        <message>
            <source>The evidence is thin: statistics can hide an error for a few calls. A tensor dump of this region would settle it.</source>
            <translation>证据不足：统计量可能在几次调用内掩盖误差。对该区域 dump 张量即可确认。</translation>
        </message>
        <message>
            <source>the result is the bench's with axes %1 and %2 exchanged</source>
            <translation>结果是标杆侧交换轴 %1 和轴 %2 所得</translation>
        </message>
        <message>
            <source>the result holds the bench's values in another order</source>
            <translation>结果含有标杆侧的值，只是顺序不同</translation>
        </message>
        <message>
            <source>the result is cut off at %1 in %2 elements</source>
            <translation>结果有 %2 个元素被截断在 %1</translation>
        </message>
        <message>
            <source>the bench is cut off at %1 in %2 elements, and the result is not</source>
            <translation>标杆侧有 %2 个元素被截断在 %1，而结果没有</translation>
        </message>
        <message>
            <source>each row is the bench's times a factor of its own</source>
            <translation>每一行都是标杆侧乘以各自的系数</translation>
        </message>
        <message>
            <source>The parts of the tensor differ in shape or type, so they cannot be joined.</source>
            <translation>张量各部分的形状或类型不同，无法拼接。</translation>
        </message>
        <message>
            <source>The calibration cannot multiply shape %1 by shape %2.</source>
            <translation>校准无法将形状 %1 与形状 %2 相乘。</translation>
        </message>
        <message>
            <source>Only the first %1 rows were written, so the padding after them is not judged.</source>
            <translation>只写入了前 %1 行，其后的填充不参与判定。</translation>
        </message>
        <message>
            <source>The calibration file names the tensor %1, which this dump did not save.</source>
            <translation>校准文件提到了张量 %1，但该 dump 没有保存它。</translation>
        </message>
        <message>
            <source>Calibrated: with target T and bench B, %1 is compared with %2.</source>
            <translation>已校准：设待测为 T、标杆为 B，比对的是 %1 与 %2。</translation>
        </message>
        <message>
            <source>Error arrives in %1, and its sender is unknown: no such call was compared on rank %2.</source>
            <translation>误差在 %1 处传入，发送方未知：rank %2 上没有比对过对应的调用。</translation>
        </message>
        <message>
            <source>%1 gives other last bits from identical inputs, as a sum taken in another order does.</source>
            <translation>%1 在输入完全相同时末位不同，符合求和顺序不同的特征。</translation>
        </message>
        <message>
            <source>Turn on deterministic collectives, or judge with the rules "rounding".</source>
            <translation>请开启确定性集合通信，或使用“rounding”规则判定。</translation>
        </message>
        <message>
            <source>%1 itself goes wrong: what the compared ranks put in does not explain its result.</source>
            <translation>%1 本身出错：已比对的各 rank 的输入无法解释其结果。</translation>
        </message>
        <message>
            <source>The first bitwise difference is in %1, from identical inputs on every rank. Its size, %2, fits a sum taken in another order; later differences inherit it.</source>
            <translation>第一处按位差异在 %1，各 rank 的输入完全相同。其大小 %2 符合求和顺序不同的情况；后续差异由此继承。</translation>
        </message>
        <message>
            <source>It spreads to rank %1 in step %2.</source>
            <translation>它扩散到 step %2 的 rank %1。</translation>
        </message>
        <message>
            <source>Every difference is within what rounding explains.</source>
            <translation>所有差异都在舍入可解释的范围内。</translation>
        </message>
        <message>
            <source>Every finding is marked as benign.</source>
            <translation>所有发现都已标记为无害。</translation>
        </message>
        <message>
            <source>What was compared matches, but part of the run was left out.</source>
            <translation>已比对的部分一致，但运行中有一部分未比对。</translation>
        </message>
        <message>
            <source>Since the previous step the weights have parted by %1 of the distance that they moved, which that step's error does not explain.</source>
            <translation>自上一个 step 以来，权重的分歧达到其更新量的 %1，该 step 的误差无法解释。</translation>
        </message>
        <message>
            <source>The step has dumps of %1 ranks, which is no multiple of --tp %2 times --pp %3.</source>
            <translation>该 step 有 %1 个 rank 的 dump，不是 --tp %2 与 --pp %3 乘积的倍数。</translation>
        </message>
        <message>
            <source>The tensor is split over rank %1, and the dumps do not show which part is wrong.</source>
            <translation>该张量切分在 rank %1 上，dump 无法表明哪一部分有误。</translation>
        </message>
        <message>
            <source>The tensor is split over rank %1. Its wrong elements are on rank %2.</source>
            <translation>该张量切分在 rank %1 上，有误的元素在 rank %2。</translation>
        </message>
        <message>
            <source>The tensor is split over rank %1. Rank %2 holds values outside the bench's range.</source>
            <translation>该张量切分在 rank %1 上，rank %2 含有超出标杆范围的值。</translation>
        </message>
        <message>
            <source>The tensor is split over rank %1. Rank %2 is the likeliest source, on thin evidence.</source>
            <translation>该张量切分在 rank %1 上，rank %2 最可能是来源，但证据不足。</translation>
        </message>
        <message>
            <source>The copies' statistics differ by %1 of their size.</source>
            <translation>各副本的统计量相差其大小的 %1。</translation>
        </message>
        <message>
            <source>%1 leaves rank %2 with another result than rank %3.</source>
            <translation>%1 在 rank %2 上的结果与 rank %3 不同。</translation>
        </message>
        <message>
            <source>Nothing that was compared breaks a rule.</source>
            <translation>已比对的内容均未违反规则。</translation>
        </message>
        <message>
            <source>Later nodes that break the same rule: %1.</source>
            <translation>之后违反同一规则的节点：%1 个。</translation>
        </message>
        <message>
            <source>This operator may not be deterministic. Turn on deterministic mode with seed_all(mode=True) and dump again.</source>
            <translation>该算子可能具有不确定性。请用 seed_all(mode=True) 开启确定性模式后重新 dump。</translation>
        </message>
        <message>
            <source>See whether the results of the forward pass already differ.</source>
            <translation>请查看前向的结果是否已经不同。</translation>
        </message>
        <message>
            <source>The values differ, but no classic rule judges them.</source>
            <translation>值不同，但没有适用的经典规则。</translation>
        </message>
        <message>
            <source>Accuracy is first lost at %1, with a cosine of %2, and is still lost at the end.</source>
            <translation>精度最先在 %1 处下降（余弦相似度 %2），且到最后仍未恢复。</translation>
        </message>
        <message>
            <source>Look at the earlier nodes, or let the rule set "rounding" find the origin.</source>
            <translation>请查看之前的节点，或用“rounding”规则集查找源头。</translation>
        </message>
        <message>
            <source>A value that is not a tensor differs.</source>
            <translation>某个非张量的值不同。</translation>
        </message>
        <message>
            <source>Only one side requires a gradient.</source>
            <translation>只有一侧需要梯度。</translation>
        </message>
        <message>
            <source>Dump this node with the task "tensor" to see how large the difference is.</source>
            <translation>请用“tensor”任务 dump 该节点，以查看差异的大小。</translation>
        </message>
        <message>
            <source>The two sides are far apart, whatever the node's inputs were.</source>
            <translation>无论节点的输入如何，两侧都相差很大。</translation>
        </message>
        <message>
            <source>The accuracy check is not reached.</source>
            <translation>精度未达标。</translation>
        </message>
        <message>
            <source>At step %1, %2 spikes to %3 times its recent largest.</source>
            <translation>在 step %1，%2 突增至近期最大值的 %3 倍。</translation>
        </message>
        <message>
            <source>By step %1, %2 has grown to %3 times its largest in the first half of the run so far.</source>
            <translation>到 step %1，%2 已增至此前前半段最大值的 %3 倍。</translation>
        </message>
        <message>
            <source>From about step %1, %2 stays %3% apart from the bench's.</source>
            <translation>约从 step %1 起，%2 与标杆侧持续相差 %3%。</translation>
        </message>
        <message>
            <source>The runs part at step %1, where %2 is %3% off the bench's.</source>
            <translation>两次运行在 step %1 分叉，此时 %2 与标杆侧相差 %3%。</translation>
        </message>
        <message>
            <source>Parts from the bench at step %1.</source>
            <translation>在 step %1 与标杆侧分叉。</translation>
        </message>
        <message>
            <source>The gap grew slowly, so its cause lies in earlier steps and may lie in another layer.</source>
            <translation>差距是缓慢增大的，因此原因在更早的 step，也可能在其他层。</translation>
        </message>
        <message>
            <source>The runs stay together over the %1 steps compared.</source>
            <translation>在比对的 %1 个 step 中，两次运行保持一致。</translation>
        </message>
        <message>
            <source>From step %1 on, training has amplified rounding so far that only gross faults would show.</source>
            <translation>从 step %1 起，训练已将舍入大幅放大，只有严重的故障才会显现。</translation>
        </message>
        <message>
            <source>msprobe has no thresholds for monitors, so the rules "rounding" judged.</source>
            <translation>msprobe 没有针对监控数据的阈值，因此使用了“rounding”规则判定。</translation>
        </message>
        <message>
            <source>The target lacks %1 of the bench's steps.</source>
            <translation>待测侧缺少标杆侧的 %1 个 step。</translation>
        </message>
        <message>
            <source>It cannot be written, because it is a folder or a device.</source>
            <translation>无法写入，因为它是目录或设备。</translation>
        </message>
        <message>
            <source>It cannot be written: %1.</source>
            <translation>无法写入：%1。</translation>
        </message>
        <message>
            <source>The comparison cannot be saved: %1.</source>
            <translation>无法保存比对结果：%1。</translation>
        </message>
        <message>
            <source>The shaded band is what rounding explains.</source>
            <translation>阴影带是舍入可解释的范围。</translation>
        </message>
        <message>
            <source>%1 (%2% sure)</source>
            <translation>%1（置信度 %2%）</translation>
        </message>
        <message>
            <source>What to try</source>
            <translation>建议</translation>
        </message>
        <message>
            <source>These dumps have no metric "%1". They have: %2.</source>
            <translation>这些 dump 没有指标“%1”。可用的有：%2。</translation>
        </message>
        <message>
            <source>%1 (marked benign)</source>
            <translation>%1（已标记为无害）</translation>
        </message>
        <message>
            <source>What happened</source>
            <translation>现象</translation>
        </message>
        <message>
            <source>It cannot be written: the folder for temporary files is full.</source>
            <translation>无法写入：临时文件目录已满。</translation>
        </message>
        <message>
            <source>A worksheet cannot be named "%1".</source>
            <translation>工作表不能命名为“%1”。</translation>
        </message>
        <message>
            <source>"%1" is not a number. Write numbers plainly, such as -1234.5.</source>
            <translation>“%1”不是数字。请使用普通写法，例如 -1234.5。</translation>
        </message>
        <message>
            <source>The folder cannot be read: %1.</source>
            <translation>无法读取目录：%1。</translation>
        </message>
        <message>
            <source>The dump.json beside this file was read instead. To compare this file, give its own path.</source>
            <translation>已改为读取该文件旁的 dump.json。若要比对该文件，请给出它自己的路径。</translation>
        </message>
        <message>
            <source>The folder has no dump.json, so it was left out.</source>
            <translation>目录中没有 dump.json，已忽略。</translation>
        </message>
        <message>
            <source>There is no such file or folder.</source>
            <translation>没有该文件或目录。</translation>
        </message>
        <message>
            <source>No dump.json, debug.json, static-graph dump, monitor output or result CSV was found in this folder or below it.</source>
            <translation>在该目录及其子目录中没有找到 dump.json、debug.json、静态图 dump、监控输出或结果 CSV。</translation>
        </message>
        <message>
            <source>This saved comparison is damaged or cut short. Copy or create it again.</source>
            <translation>该比对结果已损坏或不完整。请重新复制或生成。</translation>
        </message>
        <message>
            <source>Loops among the parents in construct.json were cut: %1.</source>
            <translation>已断开 construct.json 中父节点构成的环：%1 个。</translation>
        </message>
        <message>
            <source>The file is cut short at byte %1. The complete entries before that point were read.</source>
            <translation>文件在第 %1 字节处中断。已读取此前完整的条目。</translation>
        </message>
        <message>
            <source>Entries that are not valid JSON were left out: %1.</source>
            <translation>已忽略不是有效 JSON 的条目：%1 个。</translation>
        </message>
        <message>
            <source>The text around the records is cut short or is not valid JSON.</source>
            <translation>记录前后的文本不完整或不是有效的 JSON。</translation>
        </message>
        <message>
            <source>Rows that are cut short were left out: %1.</source>
            <translation>已忽略不完整的行：%1 行。</translation>
        </message>
        <message>
            <source>Tensor files that name no operator, and are not in mapping.csv, were left out: %1.</source>
            <translation>已忽略名称中没有算子且不在 mapping.csv 中的张量文件：%1 个。</translation>
        </message>
        <message>
            <source>Tensor files that are damaged or not in NumPy's format cannot be compared: %1.</source>
            <translation>已损坏或不是 NumPy 格式的张量文件无法比对：%1 个。</translation>
        </message>
        <message>
            <source>Each entry of an API mapping needs ms_api and pt_api.</source>
            <translation>API 映射的每个条目都需要 ms_api 和 pt_api。</translation>
        </message>
        <message>
            <source>A pair needs a target, a bench or both.</source>
            <translation>配对需要 target、bench 或两者。</translation>
        </message>
        <message>
            <source>The key "%1" is not known here.</source>
            <translation>此处不识别键“%1”。</translation>
        </message>
        <message>
            <source>This is not valid YAML.</source>
            <translation>这不是有效的 YAML。</translation>
        </message>
        <message>
            <source>This is not valid YAML (%1). Check the colons, and indent with spaces.</source>
            <translation>这不是有效的 YAML（%1）。请检查冒号，并用空格缩进。</translation>
        </message>
        <message>
            <source>This is a folder, not a YAML file.</source>
            <translation>这是目录，不是 YAML 文件。</translation>
        </message>
        <message>
            <source>The file cannot be read: %1</source>
            <translation>无法读取文件：%1</translation>
        </message>
        <message>
            <source>%1 tensors by %2 steps are beyond the limit of %3 cells, at least 1% of them filled.</source>
            <translation>%1 个张量乘 %2 个 step 超出了上限：最多 %3 个单元格，且至少 1% 有值。</translation>
        </message>
        <message>
            <source>The files of "%1" hold no tensor statistics, and were left out.</source>
            <translation>“%1”的文件不含张量统计量，已忽略。</translation>
        </message>
        <message>
            <source>From step %1 on, a later run beside this folder was read instead. To see this run, give its own path.</source>
            <translation>从 step %1 起，改为读取该目录旁更晚的一次运行。若要查看这次运行，请给出它自己的路径。</translation>
        </message>
        <message>
            <source>The scope "%1" is not known.</source>
            <translation>不识别 scope“%1”。</translation>
        </message>
        <message>
            <source>Only "api" and "compare_index" may stand here.</source>
            <translation>此处只能是“api”和“compare_index”。</translation>
        </message>
        <message>
            <source>"%1" is no mode of a calibration file.</source>
            <translation>“%1”不是校准文件的模式。</translation>
        </message>
        <message>
            <source>"%1" is no key of a calibration file.</source>
            <translation>“%1”不是校准文件的键。</translation>
        </message>
        <message>
            <source>A list of tensor file names is expected here.</source>
            <translation>此处应为张量文件名的列表。</translation>
        </message>
        <message>
            <source>Entries of the form "key: value" are expected here.</source>
            <translation>此处应为“键: 值”形式的条目。</translation>
        </message>
        <message>
            <source>The file's description of its tensor is damaged.</source>
            <translation>文件中对张量的描述已损坏。</translation>
        </message>
        <message>
            <source>The file's elements have the NumPy type "%1", which is not a number that Driftscope reads.</source>
            <translation>文件元素的 NumPy 类型为“%1”，不是 Driftscope 能读取的数值类型。</translation>
        </message>
        <message>
            <source>The file is a plain pickle, and not in the zip format of PyTorch 1.6 and later.</source>
            <translation>文件是普通的 pickle，不是 PyTorch 1.6 及以后的 zip 格式。</translation>
        </message>
        <message>
            <source>The name does not lead to a file inside the dump's tensor folder.</source>
            <translation>该名称没有指向 dump 张量目录内的文件。</translation>
        </message>
        <message>
            <source>The file's zip directory is damaged.</source>
            <translation>文件的 zip 目录已损坏。</translation>
        </message>
        <message>
            <source>same name and place</source>
            <translation>名称和位置相同</translation>
        </message>
        <message>
            <source>same place and shapes</source>
            <translation>位置和形状相同</translation>
        </message>
        <message>
            <source>paired by hand</source>
            <translation>手动配对</translation>
        </message>
        <message>
            <source>no partner</source>
            <translation>没有对应节点</translation>
        </message>
        <message>
            <source>Whether the target needs a gradient</source>
            <translation>待测侧是否需要梯度</translation>
        </message>
        <message>
            <source>Whether the bench needs a gradient</source>
            <translation>标杆侧是否需要梯度</translation>
        </message>
        <message>
            <source>Whether both sides agree on needing a gradient</source>
            <translation>两侧在是否需要梯度上是否一致</translation>
        </message>
        <message>
            <source>The status in msprobe's words</source>
            <translation>用 msprobe 的术语表示的状态</translation>
        </message>
        <message>
            <source>What the rule set made of the value</source>
            <translation>规则集对该值的判定</translation>
        </message>
        <message>
            <source>How sure the pairing is, from 0 to 1</source>
            <translation>配对的置信度，从 0 到 1</translation>
        </message>
        <message>
            <source>How far the two distributions of values are apart</source>
            <translation>两侧数值分布的距离</translation>
        </message>
        <message>
            <source>The step that the row shows: the first that is flagged, or else the one that stands out most</source>
            <translation>该行显示的 step：第一个被标记的，否则为最突出的</translation>
        </message>
        <message>
            <source>Different choice</source>
            <translation>选择不同</translation>
        </message>
        <message>
            <source>The runs part</source>
            <translation>两次运行分叉</translation>
        </message>
        <message>
            <source>Over a threshold</source>
            <translation>超过阈值</translation>
        </message>
        <message>
            <source>This is not a regular expression: %1.</source>
            <translation>这不是正则表达式：%1。</translation>
        </message>
        <message>
            <source>There is not enough memory for the picture.</source>
            <translation>内存不足，无法生成图片。</translation>
        </message>
        <message>
            <source>The graph could not be saved: %1</source>
            <translation>无法保存图：%1</translation>
        </message>
        <message>
            <source>%1 could not be started, so modules are drawn as plain columns.</source>
            <translation>无法启动 %1，模块以简单的纵列绘制。</translation>
        </message>
        <message>
            <source>The layout took too long, so some modules are drawn as plain columns.</source>
            <translation>布局耗时过长，部分模块以简单的纵列绘制。</translation>
        </message>
        <message>
            <source>The layout program failed, so some modules are drawn as plain columns.</source>
            <translation>布局程序出错，部分模块以简单的纵列绘制。</translation>
        </message>
        <message>
            <source>Gap to the bench</source>
            <translation>与标杆的差距</translation>
        </message>
        <message>
            <source>Gap to the bench: %1</source>
            <translation>与标杆的差距：%1</translation>
        </message>
        <message>
            <source>The statistics of %1 are off by %2; inputs and rounding explain about %3.</source>
            <translation>%1 的统计量偏差 %2；输入和舍入约可解释 %3。</translation>
        </message>
        <message>
            <source>Only its name says what a monitor's file holds. Name it as msprobe did, such as grad_reduced_0-9.csv or grad_summary_0.csv.</source>
            <translation>监控文件的内容只能由文件名判断。请使用 msprobe 的原名，例如 grad_reduced_0-9.csv 或 grad_summary_0.csv。</translation>
        </message>
        <message>
            <source>The target cannot be its own noise run. Give another, healthy run.</source>
            <translation>待测运行不能作为自己的噪声运行。请给出另一次正常的运行。</translation>
        </message>
        <message>
            <source>The noise run is not healthy, so noise is estimated. %1</source>
            <translation>噪声运行本身不正常，因此噪声为估计值。%1</translation>
        </message>
        <message>
            <source>The noise run covers too little, so the rest of the noise is estimated.</source>
            <translation>噪声运行覆盖的范围太小，其余噪声为估计值。</translation>
        </message>
        <message>
            <source>Rounding is judged by the noise run: an error that it shares is not reported.</source>
            <translation>舍入按噪声运行判定：它同样具有的误差不会被报告。</translation>
        </message>
        <message>
            <source>Of %1 steps and ranks, %2 diverged, %3 matched and %4 were inconclusive.</source>
            <translation>在 %1 组 step 和 rank 中，%2 组有偏差，%3 组一致，%4 组无法判定。</translation>
        </message>
        <message>
            <source>Expected %1 shards, found %2.</source>
            <translation>应有 %1 个分片，实际为 %2。</translation>
        </message>
        <message>
            <source>Wrote %1 files to %2</source>
            <translation>已向 %2 写入 %1 个文件</translation>
        </message>
        <message>
            <source>%1 more entries matched nothing.</source>
            <translation>另有 %1 个条目没有匹配项。</translation>
        </message>
        <message>
            <source>%1 breaks a tie differently for %2 of %3 tokens.</source>
            <translation>%1 对 %3 个 token 中的 %2 个在分数并列时作了不同的选择。</translation>
        </message>
        <message>
            <source>%1 of the %2 elements of %3 differ.</source>
            <translation>%3 的 %2 个元素中有 %1 个不同。</translation>
        </message>
        <message>
            <source>The largest magnitude rises from %1 to %2 over %3 calls, and in %4 calls of %5 most of all.</source>
            <translation>最大幅值在 %3 次调用中从 %1 升至 %2，其中 %5 的 %4 次调用增幅最大。</translation>
        </message>
        <message>
            <source>The first %2 is born in %1, from finite inputs.</source>
            <translation>第一个 %2 产生于 %1，其输入均为有限值。</translation>
        </message>
        <message>
            <source>Its largest input is %1, and %2 ends at %3.</source>
            <translation>其最大输入为 %1，而 %2 的上限是 %3。</translation>
        </message>
        <message>
            <source>The norm grows more than a hundredfold, and stays finite, in %1 calls. The first is %2.</source>
            <translation>有 %1 次调用的范数增大了一百倍以上，但仍为有限值。第一次是 %2。</translation>
        </message>
        <message>
            <source>the bench has NaN or infinity in %1 of %2 elements where the result has none, first at %3</source>
            <translation>标杆侧 %2 个元素中有 %1 个是 NaN 或无穷而结果中不是，第一个在 %3</translation>
        </message>
        <message>
            <source>the result has NaN or infinity unlike the bench's in %1 of %2 elements, first at %3</source>
            <translation>结果的 %2 个元素中有 %1 个是与标杆侧不同的 NaN 或无穷，第一个在 %3</translation>
        </message>
        <message>
            <source>the result is clamped to %1 in %2 elements</source>
            <translation>结果有 %2 个元素被截断在 %1</translation>
        </message>
        <message>
            <source>the bench is clamped to %1 in %2 elements, and the result is not</source>
            <translation>标杆侧有 %2 个元素被截断在 %1，而结果没有</translation>
        </message>
        <message>
            <source>%1 of %2 rows, starting with row %3</source>
            <translation>%2 行中从第 %3 行起的 %1 行</translation>
        </message>
        <message>
            <source>the result keeps only %1 mantissa bits</source>
            <translation>结果只保留了 %1 位尾数</translation>
        </message>
        <message>
            <source>the error is that of arithmetic with about %1 mantissa bits</source>
            <translation>误差相当于约 %1 位尾数的运算</translation>
        </message>
        <message>
            <source>Only the first %1 rows were written, so the padding after them is not evaluated.</source>
            <translation>只写入了前 %1 行，其后的填充不参与判定。</translation>
        </message>
        <message>
            <source>Of its %1 elements %2 differ; %3 are NaN or infinite on the target and %4 on the bench.</source>
            <translation>其 %1 个元素中有 %2 个不同；待测侧有 %3 个、标杆侧有 %4 个是 NaN 或无穷。</translation>
        </message>
        <message>
            <source>%1 of %2 pairs of tensors could not be read, so only their statistics are compared. The first is %3</source>
            <translation>%2 对张量中有 %1 对无法读取，只比对了它们的统计量。第一个是 %3</translation>
        </message>
        <message>
            <source>Error arrives in %1, and its sender is unknown: no corresponding call was compared on rank %2.</source>
            <translation>误差在 %1 处传入，发送方未知：rank %2 上没有比对过对应的调用。</translation>
        </message>
        <message>
            <source>Dump and compare rank %1 too.</source>
            <translation>请同时 dump 并比对 rank %1。</translation>
        </message>
        <message>
            <source>It propagates to rank %1 in step %2.</source>
            <translation>它扩散到 step %2 的 rank %1。</translation>
        </message>
        <message>
            <source>The same cause acts on rank %1 in step %2.</source>
            <translation>同一原因也作用于 step %2 的 rank %1。</translation>
        </message>
        <message>
            <source>--rank_size is %1, but the step has dumps of %2 ranks.</source>
            <translation>--rank_size 为 %1，但该 step 有 %2 个 rank 的 dump。</translation>
        </message>
        <message>
            <source>The tensor is sharded over rank %1, and the dumps do not show which shard is wrong.</source>
            <translation>该张量切分在 rank %1 上，dump 无法表明哪一部分有误。</translation>
        </message>
        <message>
            <source>The tensor is sharded over rank %1. Its wrong elements are on rank %2.</source>
            <translation>该张量切分在 rank %1 上，有误的元素在 rank %2。</translation>
        </message>
        <message>
            <source>The tensor is sharded over rank %1. Rank %2 holds values outside the bench's range.</source>
            <translation>该张量切分在 rank %1 上，rank %2 含有超出标杆范围的值。</translation>
        </message>
        <message>
            <source>The tensor is sharded over rank %1. Rank %2 is the most likely source, with low confidence.</source>
            <translation>该张量切分在 rank %1 上，rank %2 最可能是来源，但证据不足。</translation>
        </message>
        <message>
            <source>The weight %1 on rank %2 should equal its replica on rank %3, and does not.</source>
            <translation>rank %2 上的权重 %1 应与 rank %3 上的副本相同，但实际不同。</translation>
        </message>
        <message>
            <source>%1 returns different results on rank %2 and rank %3.</source>
            <translation>%1 在 rank %2 上的结果与 rank %3 不同。</translation>
        </message>
        <message>
            <source>Too little was paired: %1 of the target's %2 nodes, with %3 on the bench.</source>
            <translation>配对太少：待测侧 %2 个节点中只有 %1 个，标杆侧有 %3 个节点。</translation>
        </message>
        <message>
            <source>Only %1 of %2 tensors could be compared.</source>
            <translation>%2 个张量中只有 %1 个可以比对。</translation>
        </message>
        <message>
            <source>The bench ends early: the target's last %1 nodes were not compared.</source>
            <translation>标杆侧提前结束：待测侧最后 %1 个节点未比对。</translation>
        </message>
        <message>
            <source>The target ends early: the bench's last %1 nodes were not compared.</source>
            <translation>待测侧提前结束：标杆侧最后 %1 个节点未比对。</translation>
        </message>
        <message>
            <source>Nothing spikes or turns NaN in the %1 steps from %2 to %3.</source>
            <translation>从 %2 到 %3 的 %1 个 step 中没有突增或 NaN。</translation>
        </message>
        <message>
            <source>The runs agree over the %1 steps compared.</source>
            <translation>在比对的 %1 个 step 中，两次运行保持一致。</translation>
        </message>
        <message>
            <source>The bench lacks %1 of the target's steps, so they were not compared. --step selects steps.</source>
            <translation>标杆侧缺少待测侧的 %1 个 step，这些 step 未比对。可用 --step 选择 step。</translation>
        </message>
        <message>
            <source>The target has %1 nodes and %2 tensors. There is no bench data to compare them with.</source>
            <translation>待测侧有 %1 个节点和 %2 个张量，没有可比对的标杆数据。</translation>
        </message>
        <message>
            <source>Paired %1 of the target's %2 nodes; the bench has %3.</source>
            <translation>待测侧 %2 个节点中已配对 %1 个；标杆侧有 %3 个。</translation>
        </message>
        <message>
            <source>Compared %1 of %2 tensors, %3 of them element by element.</source>
            <translation>%2 个张量中已比对 %1 个，其中 %3 个为逐元素比对。</translation>
        </message>
        <message>
            <source>%1 calls</source>
            <translation>%1 个调用</translation>
        </message>
        <message>
            <source>%1 layers</source>
            <translation>%1 层</translation>
        </message>
        <message>
            <source>%1 layers, %2</source>
            <translation>%1 层，%2</translation>
        </message>
        <message>
            <source>acc_check takes the dump.json of one step and rank, but found %1 dumps.</source>
            <translation>acc_check 只接受一个 step 和 rank 的 dump.json，但找到了 %1 个 dump。</translation>
        </message>
        <message>
            <source>a %1 tensor of shape %2</source>
            <translation>形状为 %2 的 %1 张量</translation>
        </message>
        <message>
            <source>%1 selects other indices for %2 of %3 tokens, whose scores are not tied.</source>
            <translation>%1 对 %3 个 token 中的 %2 个选出了不同的索引，而这些 token 的得分并非并列。</translation>
        </message>
        <message>
            <source>Further harmless differences: %1.</source>
            <translation>其他无影响的差异：%1。</translation>
        </message>
        <message>
            <source>Only %1 calls could be recomputed; %2 lack an input or a result. Dump with data_mode "all".</source>
            <translation>只有 %1 个调用可以重算；%2 个缺少输入或结果。请用 data_mode“all”进行 dump。</translation>
        </message>
        <message>
            <source>The step has dumps of %1 ranks, which is not a multiple of %2, the product of --tp, --cp, --ep and --pp.</source>
            <translation>该 step 有 %1 个 rank 的 dump，不是 --tp、--cp、--ep 与 --pp 之积 %2 的倍数。</translation>
        </message>
        <message>
            <source>This is the median over %1 parameters; rounding explains a difference of up to %2.</source>
            <translation>这是 %1 个参数的中位数；舍入最多可解释 %2 的差异。</translation>
        </message>
        <message>
            <source>%1 tensors of the checkpoint, such as %2, are not in the dump and were not compared.</source>
            <translation>检查点中有 %1 个张量（如 %2）不在 dump 中，未比对。</translation>
        </message>
        <message>
            <source>%1 tensors of training state, such as %2, are on one side only and were not compared.</source>
            <translation>有 %1 个训练状态张量（如 %2）只存在于一侧，未比对。</translation>
        </message>
        <message>
            <source>%1 derived buffers, such as %2, are on one side only and were not compared.</source>
            <translation>有 %1 个派生缓冲区（如 %2）只存在于一侧，未比对。</translation>
        </message>
        <message>
            <source>The first %1 rows agree, and the rest is vocabulary padding.</source>
            <translation>前 %1 行一致，其余为词表填充。</translation>
        </message>
        <message>
            <source>%1 of %2 elements differ. The relative L2 error is %3, and the cosine %4.</source>
            <translation>%2 个元素中有 %1 个不同。相对 L2 误差为 %3，余弦相似度为 %4。</translation>
        </message>
        <message>
            <source>%1 interleaves its parts in %2 groups; the expected number is %3.</source>
            <translation>%1 将各部分按 %2 组交错排列；应为 %3 组。</translation>
        </message>
        <message>
            <source>msprobe skipped %1 of %2 rows.</source>
            <translation>msprobe 跳过了 %2 行中的 %1 行。</translation>
        </message>
        <message>
            <source>%1 settings differ, and none of them is known to affect numerics.</source>
            <translation>有 %1 项设置不同，但均未知会影响数值。</translation>
        </message>
        <message>
            <source>its last %1 elements are zero</source>
            <translation>它的最后 %1 个元素为零</translation>
        </message>
        <message>
            <source>its operands were rounded to %1 mantissa bits</source>
            <translation>其操作数被舍入为 %1 位尾数</translation>
        </message>
        <message>
            <source>it is rounded to %1 mantissa bits</source>
            <translation>它被舍入为 %1 位尾数</translation>
        </message>
        <message>
            <source>only %1 of %2 elements are wrong, between the flat indices %3 and %4</source>
            <translation>%2 个元素中只有 %1 个出错，位于一维索引 %3 与 %4 之间</translation>
        </message>
        <message>
            <source>the error is unbiased, like that of rounding to about %1 mantissa bits</source>
            <translation>误差无偏，类似于舍入到约 %1 位尾数</translation>
        </message>
        <message>
            <source>The target lacks %1 of the bench's steps, so they were not compared. --step selects steps.</source>
            <translation>待测缺少标杆的 %1 个 step，因此未比对。可用 --step 选择 step。</translation>
        </message>
        <message>
            <source>The parameter groups differ: the target's value applies to %1 of %2 elements, the bench's to %3 of %4.</source>
            <translation>参数组不同：待测的值作用于 %2 个元素中的 %1 个，标杆的值作用于 %4 个中的 %3 个。</translation>
        </message>
        <message>
            <source>Not recomputed: %1, and %2 more operators.</source>
            <translation>未重算：%1，以及另外 %2 个算子。</translation>
        </message>
        <message>
            <source>Recomputed %1 of %2 API calls and %3 module records in float64.</source>
            <translation>已用 float64 重算 %2 个 API 调用中的 %1 个，以及 %3 条模块记录。</translation>
        </message>
        <message>
            <source>The zip archive has neither "env" nor "pip", so msprobe's config_check did not write it.</source>
            <translation>zip 压缩包中既没有“env”也没有“pip”，因此不是 msprobe 的 config_check 生成的。</translation>
        </message>
        <message>
            <source>%1 environment variables and hyperparameters may be confidential, so they are neither shown nor compared.</source>
            <translation>有 %1 个环境变量和超参数可能涉密，因此既不显示也不比对。</translation>
        </message>
        <message>
            <source>The content has %1 bytes, and the limit is %2.</source>
            <translation>内容有 %1 字节，上限为 %2。</translation>
        </message>
        <message>
            <source>File is truncated: expected at least %1 bytes, found %2.</source>
            <translation>文件被截断：应至少有 %1 字节，实际为 %2。</translation>
        </message>
        <message>
            <source>The safetensors header is corrupt: its length reads %1 bytes.</source>
            <translation>safetensors 文件头已损坏：其长度为 %1 字节。</translation>
        </message>
        <message>
            <source>Start in tree, graph, table, tensor, ranks, trends or problems.</source>
            <translation>初始视图：tree、graph、table、tensor、ranks、trends 或 problems。</translation>
        </message>
        <message>
            <source>Rules</source>
            <translation>规则</translation>
        </message>
    </context>
</TS>