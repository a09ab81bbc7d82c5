<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>ColumnTitle</name>
    <message>
        <source>NPU Name</source>
        <translation>待测名称</translation>
    </message>
    <message>
        <source>Bench Name</source>
        <translation>标杆名称</translation>
    </message>
    <message>
        <source>NPU Dtype</source>
        <translation>待测类型</translation>
    </message>
    <message>
        <source>Bench Dtype</source>
        <translation>标杆类型</translation>
    </message>
    <message>
        <source>NPU Tensor Shape</source>
        <translation>待测形状</translation>
    </message>
    <message>
        <source>Bench Tensor Shape</source>
        <translation>标杆形状</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Err_message</source>
        <translation>原因</translation>
    </message>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Relative L2 Error</source>
        <translation>相对 L2 误差</translation>
    </message>
    <message>
        <source>Module Path</source>
        <translation>模块路径</translation>
    </message>
    <message>
        <source>Source Line</source>
        <translation>源码行</translation>
    </message>
    <message>
        <source>NPU NaN Count</source>
        <translation>待测 NaN 数</translation>
    </message>
    <message>
        <source>NPU Inf Count</source>
        <translation>待测 Inf 数</translation>
    </message>
    <message>
        <source>Bench NaN Count</source>
        <translation>标杆 NaN 数</translation>
    </message>
    <message>
        <source>Bench Inf Count</source>
        <translation>标杆 Inf 数</translation>
    </message>
    <message>
        <source>Zero Bench Count</source>
        <translation>标杆零值数</translation>
    </message>
    <message>
        <source>NPU Overflow Level</source>
        <translation>待测溢出级别</translation>
    </message>
    <message>
        <source>Bench Overflow Level</source>
        <translation>标杆溢出级别</translation>
    </message>
    <message>
        <source>Pair Reason</source>
        <translation>配对依据</translation>
    </message>
    <message>
        <source>Pair Confidence</source>
        <translation>配对置信度</translation>
    </message>
    <message>
        <source>Micro Step</source>
        <translation>微步</translation>
    </message>
    <message>
        <source>Recomputed</source>
        <translation>重计算</translation>
    </message>
</context>
<context>
    <name>Help</name>
    <message>
        <source>Error enters here. Under msprobe&apos;s rule sets: an error.</source>
        <translation>误差从这里产生。在 msprobe 规则下表示错误。</translation>
    </message>
    <message>
        <source>Differs because its inputs do. Under msprobe&apos;s rule sets: a warning.</source>
        <translation>因输入有差异而不同。在 msprobe 规则下表示警告。</translation>
    </message>
    <message>
        <source>Within rounding tolerance. Under msprobe&apos;s rule sets: a pass.</source>
        <translation>差异未超出舍入可解释的范围。在 msprobe 规则下表示通过。</translation>
    </message>
    <message>
        <source>Equal in everything that was recorded.</source>
        <translation>所有记录的内容均相同。</translation>
    </message>
    <message>
        <source>Only one of the runs has it.</source>
        <translation>只有一次运行包含它。</translation>
    </message>
    <message>
        <source>There is no data, or it cannot be read. This never counts as a pass.</source>
        <translation>没有数据或数据无法读取。这种情况绝不算通过。</translation>
    </message>
    <message>
        <source>Legend</source>
        <translation>图例</translation>
    </message>
    <message>
        <source>A collapsed module shows the worst status inside it. The bar beside a relative error runs from 1e-8 to 1 on a log scale.</source>
        <translation>折叠的模块显示其内部最严重的状态。相对误差旁的条形按对数刻度表示 1e-8 到 1。</translation>
    </message>
    <message>
        <source>Keyboard Shortcuts</source>
        <translation>快捷键</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Keys</source>
        <translation>按键</translation>
    </message>
    <message>
        <source>Everywhere</source>
        <translation>全局</translation>
    </message>
    <message>
        <source>In the tree</source>
        <translation>在树中</translation>
    </message>
    <message>
        <source>Collapse, or go to the parent</source>
        <translation>折叠，或转到父节点</translation>
    </message>
    <message>
        <source>Expand, or go to the first child</source>
        <translation>展开，或转到第一个子节点</translation>
    </message>
    <message>
        <source>Expand everything inside</source>
        <translation>展开内部所有节点</translation>
    </message>
    <message>
        <source>In the graph and other panes</source>
        <translation>在图和其他窗格中</translation>
    </message>
    <message>
        <source>About Driftscope</source>
        <translation>关于 Driftscope</translation>
    </message>
    <message>
        <source>Finds the operator that made two msprobe dumps diverge.

Free software under the GNU General Public License, version 3 or later.</source>
        <translation>找出导致两份 msprobe dump 出现偏差的算子。

本程序是自由软件，遵循 GNU 通用公共许可证第 3 版或更高版本。</translation>
    </message>
</context>
<context>
    <name>TranslatableMessage</name>
    <message>
        <source>Compare every step and rank, and write a workbook for each.</source>
        <translation>比对所有 step 和 rank，并为每一对写出工作簿。</translation>
    </message>
    <message>
        <source>Print the verdict for a script, and write no file.</source>
        <translation>输出供脚本使用的结论，不写文件。</translation>
    </message>
    <message>
        <source>Find where one run overflows.</source>
        <translation>查找单次运行在何处溢出。</translation>
    </message>
    <message>
        <source>Run this as each task of an srun, mpirun or torchrun job.</source>
        <translation>在 srun、mpirun 或 torchrun 作业的每个任务中运行。</translation>
    </message>
    <message>
        <source>Join the parts into one file that the window opens.</source>
        <translation>将各分片合并为一个可在窗口中打开的文件。</translation>
    </message>
    <message>
        <source>Compares two msprobe dumps, and names the operator that made them diverge.</source>
        <translation>比对两份 msprobe dump，并指出导致偏差的算子。</translation>
    </message>
    <message>
        <source>Usage:</source>
        <translation>用法：</translation>
    </message>
    <message>
        <source>What to compare:</source>
        <translation>比对对象：</translation>
    </message>
    <message>
        <source>How to compare:</source>
        <translation>比对方式：</translation>
    </message>
    <message>
        <source>Output:</source>
        <translation>输出：</translation>
    </message>
    <message>
        <source>Examples:</source>
        <translation>示例：</translation>
    </message>
    <message>
        <source>Exit status: 0 match, 1 diverged, 2 could not run, 3 inconclusive.</source>
        <translation>退出码：0 一致，1 有偏差，2 无法运行，3 无法判定。</translation>
    </message>
    <message>
        <source>%1: the target has %2, the bench %3.</source>
        <translation>%1：待测侧为 %2，标杆侧为 %3。</translation>
    </message>
    <message>
        <source>%1. %2</source>
        <translation>%1。%2</translation>
    </message>
    <message>
        <source>Further findings: %1. --json lists all.</source>
        <translation>其余发现：%1 项。--json 会列出全部。</translation>
    </message>
    <message>
        <source>Expected one name here.</source>
        <translation>此处应为一个名称。</translation>
    </message>
    <message>
        <source>&quot;%1&quot; is not a step number.</source>
        <translation>“%1”不是 step 编号。</translation>
    </message>
    <message>
        <source>Expected a matrix with two axes, found shape %1.</source>
        <translation>矩阵应有两个轴，而它的形状是 %1。</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>The Index &quot;%1&quot; is not an operator&apos;s number.</source>
        <translation>Index“%1”不是算子的编号。</translation>
    </message>
    <message>
        <source>Unexpected argument &quot;%1&quot;. See --help.</source>
        <translation>多余的参数“%1”。请参阅 --help。</translation>
    </message>
    <message>
        <source>Missing option --%1. See --help.</source>
        <translation>缺少选项 --%1。请参阅 --help。</translation>
    </message>
    <message>
        <source>acc_check tests each API call of a tensor dump against its float64 reference. api_precision_compare compares its results for two devices.</source>
        <translation>acc_check 用 float64 参考值检查张量 dump 中的每个 API 调用。api_precision_compare 比对两个设备的检查结果。</translation>
    </message>
    <message>
        <source>Options:</source>
        <translation>选项：</translation>
    </message>
    <message>
        <source>Exit status: 0 no error, 1 a call has an error, 2 could not run, 3 inconclusive.</source>
        <translation>退出状态：0 无错误，1 有调用出错，2 无法运行，3 无法判定。</translation>
    </message>
    <message>
        <source>Further nodes with the same cause: %1, the next being %2.</source>
        <translation>原因相同的其他节点：%1 个，下一个是 %2。</translation>
    </message>
    <message>
        <source>An integer is expected, but the value is %1.</source>
        <translation>应为整数，但值为 %1。</translation>
    </message>
    <message>
        <source>The tensors exceed the size limit of recomputation.</source>
        <translation>张量超出重算的大小上限。</translation>
    </message>
    <message>
        <source>The status &quot;%1&quot; is not pass, warning, error or SKIP.</source>
        <translation>状态“%1”不是 pass、warning、error 或 SKIP。</translation>
    </message>
    <message>
        <source>File is larger than the limit of %1 bytes.</source>
        <translation>文件超过 %1 字节的上限。</translation>
    </message>
    <message>
        <source>A value is nested deeper than the limit of %1 levels.</source>
        <translation>某个值的嵌套超过 %1 层的上限。</translation>
    </message>
    <message>
        <source>Expected msprobe&apos;s config.json: a JSON object with a &quot;task&quot;.</source>
        <translation>应为 msprobe 的 config.json：含有“task”的 JSON 对象。</translation>
    </message>
    <message>
        <source>The chunks do not cover the tensor of shape %1.</source>
        <translation>各分块未能覆盖形状为 %1 的张量。</translation>
    </message>
    <message>
        <source>Of %1 steps and ranks, %2 diverged, %3 matched and %4 %{was|were} inconclusive.</source>
        <translation>在 %1 组 step 和 rank 中，%2 组有偏差，%3 组一致，%4 组无法判定。</translation>
    </message>
    <message>
        <source>Expected %1 %{shard|shards}, found %2.</source>
        <translation>应有 %1 个分片，实际为 %2。</translation>
    </message>
    <message>
        <source>%1 outer %{level|levels} omitted</source>
        <translation>已省略外层 %1 级</translation>
    </message>
    <message>
        <source>Usage: driftscope [TARGET [BENCH]] [OPTION...]

Shows where two msprobe dumps diverge. TARGET and BENCH are dump files, or any directories above
them. TARGET alone is checked for overflow and recomputed, and may be a saved .drift file.

%1
Examples:
%2</source>
        <translation>用法：driftscope [TARGET [BENCH]] [OPTION...]

显示两份 msprobe dump 在何处出现偏差。TARGET 和 BENCH 是 dump 文件或其任意上级目录。
只给出 TARGET 时检查溢出并重算；TARGET 也可以是已保存的 .drift 文件。

%1
示例：
%2</translation>
    </message>
</context>
<context>
    <name>TreeCells</name>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>形状</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>数据类型</translation>
    </message>
    <message>
        <source>Paired by</source>
        <translation>配对依据</translation>
    </message>
    <message>
        <source>Norm</source>
        <translation>范数</translation>
    </message>
    <message>
        <source>Maximum</source>
        <translation>最大值</translation>
    </message>
    <message>
        <source>Full name</source>
        <translation>全名</translation>
    </message>
    <message>
        <source>Target: %1</source>
        <translation>待测：%1</translation>
    </message>
    <message>
        <source>Bench: %1</source>
        <translation>标杆：%1</translation>
    </message>
    <message>
        <source>Paired with %1% confidence: %2</source>
        <translation>配对置信度 %1%：%2</translation>
    </message>
    <message>
        <source>%1 inside</source>
        <translation>内部：%1</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>gradient</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>重计算</translation>
    </message>
    <message>
        <source>bench only</source>
        <translation>仅标杆</translation>
    </message>
    <message>
        <source>gradients</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>in fused call</source>
        <translation>属于融合算子</translation>
    </message>
</context>
<context>
    <name>driftscope::Banner</name>
    <message>
        <source>%1. %2</source>
        <translation>%1。%2</translation>
    </message>
</context>
<context>
    <name>driftscope::Breadcrumb</name>
    <message>
        <source>%1 (backward)</source>
        <translation>%1（反向）</translation>
    </message>
    <message>
        <source>Path of the selected node</source>
        <translation>所选节点的路径</translation>
    </message>
</context>
<context>
    <name>driftscope::Commands</name>
    <message>
        <source>%1 (%2)</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Compare Dumps…</source>
        <translation>比对 dump(&amp;C)…</translation>
    </message>
    <message>
        <source>&amp;Open a File…</source>
        <translation>打开文件(&amp;O)…</translation>
    </message>
    <message>
        <source>Open a File</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Open &amp;Recent</source>
        <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
        <source>Clear the List</source>
        <translation>清空列表</translation>
    </message>
    <message>
        <source>Open the &amp;Demo</source>
        <translation>打开示例(&amp;D)</translation>
    </message>
    <message>
        <source>Re&amp;load</source>
        <translation>重新加载(&amp;L)</translation>
    </message>
    <message>
        <source>S&amp;wap Target and Bench</source>
        <translation>交换待测与标杆(&amp;W)</translation>
    </message>
    <message>
        <source>&amp;Save Comparison…</source>
        <translation>保存比对结果(&amp;S)…</translation>
    </message>
    <message>
        <source>&amp;Export</source>
        <translation>导出(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>Workbook…</source>
        <translation>工作簿…</translation>
    </message>
    <message>
        <source>CSV Table…</source>
        <translation>CSV 表格…</translation>
    </message>
    <message>
        <source>HTML Report…</source>
        <translation>HTML 报告…</translation>
    </message>
    <message>
        <source>Filtered Rows as a Workbook…</source>
        <translation>筛选后的行（工作簿）…</translation>
    </message>
    <message>
        <source>Filtered Rows as a CSV Table…</source>
        <translation>筛选后的行（CSV 表格）…</translation>
    </message>
    <message>
        <source>Workbooks for Every Step and Rank…</source>
        <translation>所有 step 和 rank 的工作簿…</translation>
    </message>
    <message>
        <source>&amp;Edit</source>
        <translation>编辑(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Copy Rows</source>
        <translation>复制行(&amp;C)</translation>
    </message>
    <message>
        <source>Copy the Node&apos;s &amp;Name</source>
        <translation>复制节点名称(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Search</source>
        <translation>搜索(&amp;S)</translation>
    </message>
    <message>
        <source>Save Pairs as YAML…</source>
        <translation>将配对保存为 YAML…</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>&amp;Expand the Whole Tree</source>
        <translation>展开整棵树(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Collapse the Whole Tree</source>
        <translation>折叠整棵树(&amp;C)</translation>
    </message>
    <message>
        <source>Choose C&amp;olumns…</source>
        <translation>选择列(&amp;O)…</translation>
    </message>
    <message>
        <source>&amp;Panes</source>
        <translation>窗格(&amp;P)</translation>
    </message>
    <message>
        <source>Reset the Layout</source>
        <translation>重置布局</translation>
    </message>
    <message>
        <source>&amp;Theme</source>
        <translation>主题(&amp;T)</translation>
    </message>
    <message>
        <source>System Default</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>语言(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Go</source>
        <translation>转到(&amp;G)</translation>
    </message>
    <message>
        <source>&amp;Back</source>
        <translation>后退(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Forward</source>
        <translation>前进(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Next Finding</source>
        <translation>下一项发现(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Previous Finding</source>
        <translation>上一项发现(&amp;P)</translation>
    </message>
    <message>
        <source>F&amp;inding</source>
        <translation>发现(&amp;I)</translation>
    </message>
    <message>
        <source>Remove the Suppression</source>
        <translation>取消抑制</translation>
    </message>
    <message>
        <source>Suppress</source>
        <translation>抑制</translation>
    </message>
    <message>
        <source>A suppressed finding is still listed, but does not affect the verdict</source>
        <translation>已抑制的发现仍会列出，但不再算作偏差</translation>
    </message>
    <message>
        <source>Store Suppressions in a File…</source>
        <translation>将抑制项保存到文件…</translation>
    </message>
    <message>
        <source>Write config.json…</source>
        <translation>写出 config.json…</translation>
    </message>
    <message>
        <source>An msprobe configuration that dumps tensors for just this region</source>
        <translation>只对该区域 dump 张量的 msprobe 配置</translation>
    </message>
    <message>
        <source>Write a Replay Script…</source>
        <translation>写出复现脚本…</translation>
    </message>
    <message>
        <source>A PyTorch script that repeats this call on its saved inputs</source>
        <translation>用保存的输入重放该调用的 PyTorch 脚本</translation>
    </message>
    <message>
        <source>To apply suppressions to later runs, choose Store Suppressions in a File from the Finding menu.</source>
        <translation>若要在以后的比对中保留标记，请在“发现”菜单中选择“将抑制项保存到文件”。</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Legend</source>
        <translation>图例(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Keyboard Shortcuts</source>
        <translation>快捷键(&amp;K)</translation>
    </message>
    <message>
        <source>&amp;About Driftscope</source>
        <translation>关于 Driftscope(&amp;A)</translation>
    </message>
    <message>
        <source>Tools</source>
        <translation>工具</translation>
    </message>
    <message>
        <source>Comparisons and dumps (*.drift *.json *.csv *.safetensors *.pt *.pth *.bin *.ckpt *.distcp *.npz *.npy *.zip);;All files (*)</source>
        <translation>比对结果和 dump (*.drift *.json *.csv *.safetensors *.pt *.pth *.bin *.ckpt *.distcp *.npz *.npy *.zip);;所有文件 (*)</translation>
    </message>
    <message>
        <source>Choose &amp;Tokenizer…</source>
        <translation>选择分词器(&amp;T)…</translation>
    </message>
    <message>
        <source>Choose a Tokenizer</source>
        <translation>选择分词器</translation>
    </message>
    <message>
        <source>Tokenizers (*.json)</source>
        <translation>分词器 (*.json)</translation>
    </message>
</context>
<context>
    <name>driftscope::ComparisonPage</name>
    <message>
        <source>Error Plot</source>
        <translation>误差曲线</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>发现</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Source</source>
        <translation>源码</translation>
    </message>
    <message>
        <source>Views</source>
        <translation>视图</translation>
    </message>
    <message>
        <source>Tree</source>
        <translation>树</translation>
    </message>
    <message>
        <source>Graph</source>
        <translation>图</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>表格</translation>
    </message>
    <message>
        <source>Tensor</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>Ranks</source>
        <translation>多卡</translation>
    </message>
    <message>
        <source>Trends</source>
        <translation>趋势</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Problems (%L1)</source>
        <translation>问题（%L1）</translation>
    </message>
    <message>
        <source>Notes (%L1)</source>
        <translation>提示（%L1）</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>The comparison is incomplete, so there is no verdict. Reload to finish.</source>
        <translation>只比对了一部分，因此没有结论。重新加载即可完成。</translation>
    </message>
    <message>
        <source>Measuring</source>
        <translation>正在度量</translation>
    </message>
    <message>
        <source>Until the tensors have been read, statuses come from their statistics.</source>
        <translation>张量读取完成之前，状态依据统计量得出。</translation>
    </message>
    <message>
        <source>Comparing</source>
        <translation>正在比对</translation>
    </message>
    <message>
        <source>The verdict follows when every step and rank has been compared.</source>
        <translation>所有 step 和 rank 比对完成后给出结论。</translation>
    </message>
    <message>
        <source>Overview</source>
        <translation>概览</translation>
    </message>
</context>
<context>
    <name>driftscope::DetailPane</name>
    <message>
        <source>Select a node to see its inputs, parameters and outputs.</source>
        <translation>选择一个节点以查看其输入、参数和输出。</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>About the node</source>
        <translation>节点信息</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>About the value</source>
        <translation>值的信息</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>Inspect</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Show this tensor&apos;s elements in the inspector</source>
        <translation>在张量查看器中显示该张量的元素</translation>
    </message>
    <message>
        <source>Inputs, parameters and outputs</source>
        <translation>输入、参数和输出</translation>
    </message>
</context>
<context>
    <name>driftscope::DetailText</name>
    <message>
        <source>no such node</source>
        <translation>无此节点</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>The same cause as an earlier finding: %1</source>
        <translation>与之前的一项发现同因：%1</translation>
    </message>
    <message>
        <source>The dump has no values for this node.</source>
        <translation>dump 中没有该节点的值。</translation>
    </message>
    <message>
        <source>Only the target made this call.</source>
        <translation>只有待测侧执行了该调用。</translation>
    </message>
    <message>
        <source>Only the bench made this call.</source>
        <translation>只有标杆侧执行了该调用。</translation>
    </message>
    <message>
        <source>It propagates an error that originates elsewhere.</source>
        <translation>它传递了在别处产生的误差。</translation>
    </message>
    <message>
        <source>Its outputs have a relative error of %1; the rounding tolerance is %2.</source>
        <translation>其输出偏差 %1，舍入可解释 %2。</translation>
    </message>
    <message>
        <source>Its outputs have a relative error of %1.</source>
        <translation>其输出偏差 %1。</translation>
    </message>
    <message>
        <source>Error enters at a node inside it.</source>
        <translation>误差产生于其内部的节点。</translation>
    </message>
    <message>
        <source>Paired: %1, confidence %2%</source>
        <translation>配对：%1，置信度 %2%</translation>
    </message>
    <message>
        <source>Micro-step %1</source>
        <translation>微步 %1</translation>
    </message>
    <message>
        <source>Recomputed</source>
        <translation>重计算</translation>
    </message>
    <message>
        <source>medium</source>
        <translation>中</translation>
    </message>
    <message>
        <source>high</source>
        <translation>高</translation>
    </message>
    <message>
        <source>critical</source>
        <translation>严重</translation>
    </message>
    <message>
        <source>Overflow in the target: %1</source>
        <translation>待测侧溢出：%1</translation>
    </message>
    <message>
        <source>Overflow in the bench: %1</source>
        <translation>标杆侧溢出：%1</translation>
    </message>
    <message>
        <source>The tensors are still being measured.</source>
        <translation>张量仍在度量中。</translation>
    </message>
    <message>
        <source>The error is an estimate from statistics.</source>
        <translation>该误差是根据统计量估计的。</translation>
    </message>
    <message>
        <source>This tensor is assembled from parts, so its statistics are estimates.</source>
        <translation>该张量由多个部分拼合而成，其统计量为估计值。</translation>
    </message>
    <message>
        <source>It may come from %1.</source>
        <translation>可能来自 %1。</translation>
    </message>
    <message>
        <source>It comes from %1.</source>
        <translation>来自 %1。</translation>
    </message>
    <message>
        <source>Type</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>形状</translation>
    </message>
    <message>
        <source>Maximum</source>
        <translation>最大值</translation>
    </message>
    <message>
        <source>Minimum</source>
        <translation>最小值</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>均值</translation>
    </message>
    <message>
        <source>L2 norm</source>
        <translation>L2 范数</translation>
    </message>
    <message>
        <source>Checksum</source>
        <translation>校验和</translation>
    </message>
    <message>
        <source>requires_grad</source>
        <translation>requires_grad</translation>
    </message>
    <message>
        <source>Elements that differ</source>
        <translation>不同的元素</translation>
    </message>
    <message>
        <source>%L1 of %L2</source>
        <translation>%L1 / %L2</translation>
    </message>
    <message>
        <source>Metrics</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>The numbers are those of step %1.</source>
        <translation>这些数值来自 step %1。</translation>
    </message>
    <message>
        <source>Of the pair</source>
        <translation>两侧比较</translation>
    </message>
    <message>
        <source>%1: not recomputed (%2). %3</source>
        <translation>%1：未重算（%2）。%3</translation>
    </message>
    <message>
        <source>%1: local error %2, bound %3.</source>
        <translation>%1：局部误差 %2，上界 %3。</translation>
    </message>
    <message>
        <source>Inherited from the inputs: %1.</source>
        <translation>从输入继承：%1。</translation>
    </message>
    <message>
        <source>The other run computes this inside a fused operator, so only the final result is compared.</source>
        <translation>另一侧在融合算子内部完成这一计算，因此只比对最终结果。</translation>
    </message>
</context>
<context>
    <name>driftscope::ElementPlot</name>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>NaN or Inf</source>
        <translation>NaN 或 Inf</translation>
    </message>
</context>
<context>
    <name>driftscope::ElementsPage</name>
    <message>
        <source>Worst elements</source>
        <translation>误差最大的元素</translation>
    </message>
    <message>
        <source>Index</source>
        <translation>索引</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>误差</translation>
    </message>
    <message>
        <source>Go to index</source>
        <translation>转到索引</translation>
    </message>
    <message>
        <source>Values</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>&lt;b&gt;Largest elements&lt;/b&gt;</source>
        <translation>&lt;b&gt;最大的元素&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;No element differs&lt;/b&gt;</source>
        <translation>&lt;b&gt;没有不同的元素&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Worst elements&lt;/b&gt;</source>
        <translation>&lt;b&gt;误差最大的元素&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Values&lt;/b&gt; at [%1]</source>
        <translation>[%1] 处的&lt;b&gt;数值&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Values&lt;/b&gt; at [%1], target above bench</source>
        <translation>[%1] 处的&lt;b&gt;数值&lt;/b&gt;，上为待测，下为标杆</translation>
    </message>
    <message>
        <source>&lt;b&gt;Values&lt;/b&gt; at [%1], target above reference</source>
        <translation>[%1] 处的&lt;b&gt;值&lt;/b&gt;，上为待测，下为参考值</translation>
    </message>
</context>
<context>
    <name>driftscope::ErrorPlot</name>
    <message>
        <source>Error against execution order</source>
        <translation>误差随执行顺序的变化</translation>
    </message>
    <message>
        <source>Plotted quantity</source>
        <translation>绘制的量</translation>
    </message>
    <message>
        <source>Relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>The largest relative error among a node&apos;s outputs.</source>
        <translation>节点各输出中最大的相对误差。</translation>
    </message>
    <message>
        <source>Norm by depth</source>
        <translation>范数随深度</translation>
    </message>
    <message>
        <source>The largest L2 norm among a node&apos;s outputs.</source>
        <translation>节点各输出中最大的 L2 范数。</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>NaN or Inf</source>
        <translation>NaN 或 Inf</translation>
    </message>
    <message>
        <source>On the bench: %1</source>
        <translation>标杆侧：%1</translation>
    </message>
    <message>
        <source>Rounding tolerance: %1</source>
        <translation>舍入可解释：%1</translation>
    </message>
    <message>
        <source>No node has this quantity, so there is nothing to plot.</source>
        <translation>没有节点具有该量，无法绘图。</translation>
    </message>
    <message>
        <source>forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>within rounding</source>
        <translation>舍入范围内</translation>
    </message>
    <message>
        <source>execution order</source>
        <translation>执行顺序</translation>
    </message>
</context>
<context>
    <name>driftscope::Exports</name>
    <message>
        <source>Workbooks (*.xlsx)</source>
        <translation>工作簿 (*.xlsx)</translation>
    </message>
    <message>
        <source>CSV tables (*.csv)</source>
        <translation>CSV 表格 (*.csv)</translation>
    </message>
    <message>
        <source>Web pages (*.html)</source>
        <translation>网页 (*.html)</translation>
    </message>
    <message>
        <source>Saved comparisons (*.drift)</source>
        <translation>已保存的比对结果 (*.drift)</translation>
    </message>
    <message>
        <source>Save Comparison</source>
        <translation>保存比对结果</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Export Every Step and Rank</source>
        <translation>导出所有 step 和 rank</translation>
    </message>
    <message>
        <source>Save Pairs</source>
        <translation>保存配对</translation>
    </message>
    <message>
        <source>YAML files (*.yaml *.yml)</source>
        <translation>YAML 文件 (*.yaml *.yml)</translation>
    </message>
    <message>
        <source>Store Suppressions</source>
        <translation>保存抑制项</translation>
    </message>
    <message>
        <source>Write msprobe Configuration</source>
        <translation>写出 msprobe 配置</translation>
    </message>
    <message>
        <source>JSON files (*.json)</source>
        <translation>JSON 文件 (*.json)</translation>
    </message>
    <message>
        <source>Write Replay Script</source>
        <translation>写出复现脚本</translation>
    </message>
    <message>
        <source>Python scripts (*.py)</source>
        <translation>Python 脚本 (*.py)</translation>
    </message>
    <message>
        <source>Write msprobe Configuration for the Bench</source>
        <translation>为标杆写出 msprobe 配置</translation>
    </message>
</context>
<context>
    <name>driftscope::FilterBar</name>
    <message>
        <source>Filters</source>
        <translation>筛选条件</translation>
    </message>
    <message>
        <source>Filter by direction, kind, structure or a metric</source>
        <translation>按方向、种类、结构或指标筛选</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清除</translation>
    </message>
    <message>
        <source>Clear the search and every filter</source>
        <translation>清除搜索和所有筛选条件</translation>
    </message>
    <message>
        <source>Show only the nodes with this status</source>
        <translation>只显示该状态的节点</translation>
    </message>
    <message>
        <source>Forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>Backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>Parameter Gradients</source>
        <translation>参数梯度</translation>
    </message>
    <message>
        <source>Modules</source>
        <translation>模块</translation>
    </message>
    <message>
        <source>API Calls</source>
        <translation>API 调用</translation>
    </message>
    <message>
        <source>Saved Values</source>
        <translation>保存的值</translation>
    </message>
    <message>
        <source>Added in the Target</source>
        <translation>待测侧新增</translation>
    </message>
    <message>
        <source>Removed from the Target</source>
        <translation>待测侧缺少</translation>
    </message>
    <message>
        <source>Changed in Shape</source>
        <translation>形状改变</translation>
    </message>
    <message>
        <source>A number, such as 1e-3</source>
        <translation>一个数，例如 1e-3</translation>
    </message>
    <message>
        <source>Metric</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Worse than</source>
        <translation>差于</translation>
    </message>
    <message>
        <source>Filter</source>
        <translation>筛选</translation>
    </message>
    <message>
        <source>Filter (%1)</source>
        <translation>筛选（%1）</translation>
    </message>
    <message>
        <source>Found: %L1</source>
        <translation>找到：%L1</translation>
    </message>
</context>
<context>
    <name>driftscope::FindingList</name>
    <message>
        <source>Findings</source>
        <translation>发现</translation>
    </message>
    <message>
        <source>%1 ×%2</source>
        <translation>%1 ×%2</translation>
    </message>
    <message>
        <source>Suppressed: %1</source>
        <translation>已抑制：%1</translation>
    </message>
    <message>
        <source>Resolved: %1</source>
        <translation>已消失：%1</translation>
    </message>
    <message>
        <source>step %1</source>
        <translation>step %1</translation>
    </message>
    <message>
        <source>rank %1</source>
        <translation>rank %1</translation>
    </message>
</context>
<context>
    <name>driftscope::FindingsPane</name>
    <message>
        <source>Evidence and next step</source>
        <translation>证据和下一步</translation>
    </message>
    <message>
        <source>Findings (%L1)</source>
        <translation>发现（%L1）</translation>
    </message>
    <message>
        <source>Findings so far (%L1)</source>
        <translation>目前的发现（%L1）</translation>
    </message>
    <message>
        <source>No findings</source>
        <translation>没有发现</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>发现</translation>
    </message>
    <message>
        <source>Low confidence.</source>
        <translation>该结论的证据不足。</translation>
    </message>
    <message>
        <source>Evidence</source>
        <translation>证据</translation>
    </message>
    <message>
        <source>Next step</source>
        <translation>下一步建议</translation>
    </message>
    <message>
        <source>Findings appear here once everything has been compared.</source>
        <translation>全部比对完成后，发现会显示在这里。</translation>
    </message>
    <message>
        <source>No cause was found, but the comparison is incomplete, so this is not a match.</source>
        <translation>未找到原因，但比对不完整，因此不能判定为一致。</translation>
    </message>
</context>
<context>
    <name>driftscope::GenerationPane</name>
    <message>
        <source>Generated tokens</source>
        <translation>生成的 token</translation>
    </message>
    <message>
        <source>Candidates for the first divergent token</source>
        <translation>首个分歧 token 的候选</translation>
    </message>
    <message>
        <source>Sequence</source>
        <translation>序列</translation>
    </message>
    <message>
        <source>Sequence %1</source>
        <translation>序列 %1</translation>
    </message>
    <message>
        <source>%1: differs at token %2</source>
        <translation>%1：在 token %2 处不同</translation>
    </message>
    <message>
        <source>Statistics do not show the tokens of a batch of %1 sequences.</source>
        <translation>统计量无法显示含 %1 个序列的批次中的 token。</translation>
    </message>
    <message>
        <source>Prompt: %1</source>
        <translation>提示词：%1</translation>
    </message>
    <message>
        <source>File &gt; Choose Tokenizer shows the text of the tokens.</source>
        <translation>通过“文件 &gt; 选择分词器”可显示 token 的文本。</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Logit error</source>
        <translation>Logit 误差</translation>
    </message>
    <message>
        <source>Token %1: %2
Click to show its selection in the tree.</source>
        <translation>Token %1：%2
单击可在树中查看选出它的调用。</translation>
    </message>
    <message>
        <source>Candidate</source>
        <translation>候选</translation>
    </message>
    <message>
        <source>Target logit</source>
        <translation>待测 logit</translation>
    </message>
    <message>
        <source>Bench logit</source>
        <translation>标杆 logit</translation>
    </message>
    <message>
        <source>Selected by</source>
        <translation>选中方</translation>
    </message>
    <message>
        <source>Target, margin %1</source>
        <translation>待测，分差 %1</translation>
    </message>
    <message>
        <source>Bench, margin %1</source>
        <translation>标杆，分差 %1</translation>
    </message>
</context>
<context>
    <name>driftscope::GraphController</name>
    <message>
        <source>Laying out the graph…</source>
        <translation>正在布局…</translation>
    </message>
    <message>
        <source>This pass has no recorded calls.</source>
        <translation>该阶段没有记录的调用。</translation>
    </message>
</context>
<context>
    <name>driftscope::GraphPane</name>
    <message>
        <source>Graph commands</source>
        <translation>图命令</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>%1 (%2)</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>Forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>Backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>Trace Upstream</source>
        <translation>追踪上游</translation>
    </message>
    <message>
        <source>Upstream</source>
        <translation>上游</translation>
    </message>
    <message>
        <source>Trace Downstream</source>
        <translation>追踪下游</translation>
    </message>
    <message>
        <source>Downstream</source>
        <translation>下游</translation>
    </message>
    <message>
        <source>Side by Side</source>
        <translation>并排</translation>
    </message>
    <message>
        <source>Zoom to Fit</source>
        <translation>缩放至适合</translation>
    </message>
    <message>
        <source>Fit</source>
        <translation>适合</translation>
    </message>
    <message>
        <source>More</source>
        <translation>更多</translation>
    </message>
    <message>
        <source>Zoom In</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>Zoom Out</source>
        <translation>缩小</translation>
    </message>
    <message>
        <source>Centre on the Selection</source>
        <translation>居中显示所选节点</translation>
    </message>
    <message>
        <source>Expand All</source>
        <translation>全部展开</translation>
    </message>
    <message>
        <source>Collapse All</source>
        <translation>全部折叠</translation>
    </message>
    <message>
        <source>Collapse Matching Layers</source>
        <translation>折叠正常的层</translation>
    </message>
    <message>
        <source>Export Graph…</source>
        <translation>导出图…</translation>
    </message>
    <message>
        <source>Expand or Collapse</source>
        <translation>展开或折叠</translation>
    </message>
    <message>
        <source>Expand Everything Inside</source>
        <translation>展开内部所有节点</translation>
    </message>
    <message>
        <source>Jump Between Forward and Backward</source>
        <translation>在前向与反向之间跳转</translation>
    </message>
    <message>
        <source>No data flow was recovered from these dumps, so there is nothing to trace.</source>
        <translation>未能从这些 dump 中恢复数据流，因此无法追踪。</translation>
    </message>
    <message>
        <source>More for This Node…</source>
        <translation>该节点的更多操作…</translation>
    </message>
    <message>
        <source>Export Graph</source>
        <translation>导出图</translation>
    </message>
    <message>
        <source>SVG image (*.svg)</source>
        <translation>SVG 图片 (*.svg)</translation>
    </message>
    <message>
        <source>PNG image (*.png)</source>
        <translation>PNG 图片 (*.png)</translation>
    </message>
    <message>
        <source>Graphviz source (*.dot)</source>
        <translation>Graphviz 源文件 (*.dot)</translation>
    </message>
    <message>
        <source>The graph was saved as %1.</source>
        <translation>图已保存为 %1。</translation>
    </message>
</context>
<context>
    <name>driftscope::GraphView</name>
    <message>
        <source>Graph of modules and data flow</source>
        <translation>模块与数据流图</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
</context>
<context>
    <name>driftscope::HeatMap</name>
    <message>
        <source>Heat map</source>
        <translation>热力图</translation>
    </message>
</context>
<context>
    <name>driftscope::HistogramPlot</name>
    <message>
        <source>Histograms</source>
        <translation>直方图</translation>
    </message>
    <message>
        <source>&lt;b&gt;Histogram&lt;/b&gt;</source>
        <translation>&lt;b&gt;直方图&lt;/b&gt;</translation>
    </message>
    <message>
        <source>target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>reference</source>
        <translation>参考值</translation>
    </message>
</context>
<context>
    <name>driftscope::MainWindow</name>
    <message>
        <source>Wrote %1</source>
        <translation>已写入 %1</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>误差</translation>
    </message>
</context>
<context>
    <name>driftscope::ManualPairingActions</name>
    <message>
        <source>Unpair</source>
        <translation>取消配对</translation>
    </message>
    <message>
        <source>Apply to Children</source>
        <translation>应用于子节点</translation>
    </message>
    <message>
        <source>Apply to Repeated Layers</source>
        <translation>应用于重复的层</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Pairing</source>
        <translation>正在配对</translation>
    </message>
    <message>
        <source>Select the target node that corresponds to %1, and pair again.</source>
        <translation>请选择 %1 在待测侧的对应节点，然后再次配对。</translation>
    </message>
    <message>
        <source>Select the bench node that corresponds to %1, and pair again.</source>
        <translation>请选择 %1 在标杆侧的对应节点，然后再次配对。</translation>
    </message>
    <message>
        <source>Unpairing</source>
        <translation>取消配对</translation>
    </message>
    <message>
        <source>Pair These Two</source>
        <translation>将这两个配对</translation>
    </message>
    <message>
        <source>Pair with the Picked Node</source>
        <translation>与已选取的节点配对</translation>
    </message>
    <message>
        <source>Pick for Pairing</source>
        <translation>选取以配对</translation>
    </message>
</context>
<context>
    <name>driftscope::Minimap</name>
    <message>
        <source>Overview of the graph</source>
        <translation>图的概览</translation>
    </message>
</context>
<context>
    <name>driftscope::NodeMenu</name>
    <message>
        <source>Show in the Tree</source>
        <translation>在树中显示</translation>
    </message>
    <message>
        <source>Show in the Graph</source>
        <translation>在图中显示</translation>
    </message>
    <message>
        <source>Show in the Table</source>
        <translation>在表格中显示</translation>
    </message>
    <message>
        <source>Inspect the Tensor</source>
        <translation>查看张量</translation>
    </message>
    <message>
        <source>Go to a Peer</source>
        <translation>转到通信对端</translation>
    </message>
    <message>
        <source>Rank %1: %2</source>
        <translation>Rank %1：%2</translation>
    </message>
</context>
<context>
    <name>driftscope::OpenDialog</name>
    <message>
        <source>Compare Dumps</source>
        <translation>比对 dump</translation>
    </message>
    <message>
        <source>&amp;Target</source>
        <translation>待测(&amp;T)</translation>
    </message>
    <message>
        <source>The run under test: a dump directory, a dump.json or a .drift file</source>
        <translation>存疑的运行：dump 目录、dump.json 或 .drift 文件</translation>
    </message>
    <message>
        <source>&amp;Bench</source>
        <translation>标杆(&amp;B)</translation>
    </message>
    <message>
        <source>The reference run; leave empty to check one run for overflow</source>
        <translation>参考运行；留空则检查单次运行的溢出</translation>
    </message>
    <message>
        <source>Scope and Baseline</source>
        <translation>范围与基线</translation>
    </message>
    <message>
        <source>Mappings</source>
        <translation>映射</translation>
    </message>
    <message>
        <source>Parallel Layout</source>
        <translation>并行布局</translation>
    </message>
    <message>
        <source>Post-Processing</source>
        <translation>后处理</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>比对</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>Step</translation>
    </message>
    <message>
        <source>All, or a list such as 0,2,4-7</source>
        <translation>全部，或列表，例如 0,2,4-7</translation>
    </message>
    <message>
        <source>Ranks</source>
        <translation>多卡</translation>
    </message>
    <message>
        <source>Baseline run</source>
        <translation>基线运行</translation>
    </message>
    <message>
        <source>A fault-free run, which calibrates the rounding error</source>
        <translation>另一次无故障的运行，用于测量舍入噪声的大小</translation>
    </message>
    <message>
        <source>Suppressions</source>
        <translation>抑制项</translation>
    </message>
    <message>
        <source>A file of suppressed findings</source>
        <translation>记录了已抑制的发现的文件</translation>
    </message>
    <message>
        <source>Optional: renamed modules are paired without one</source>
        <translation>可选：没有映射也能配对改名的模块</translation>
    </message>
    <message>
        <source>Layer mapping</source>
        <translation>Layer 映射</translation>
    </message>
    <message>
        <source>Cell mapping</source>
        <translation>Cell 映射</translation>
    </message>
    <message>
        <source>API mapping</source>
        <translation>API 映射</translation>
    </message>
    <message>
        <source>Optional: common operators are known</source>
        <translation>可选：已内置常见算子</translation>
    </message>
    <message>
        <source>Data mapping</source>
        <translation>Data 映射</translation>
    </message>
    <message>
        <source>Optional: pairs single tensors by name</source>
        <translation>可选：按名称配对单个张量</translation>
    </message>
    <message>
        <source>Saved pairs</source>
        <translation>已保存的配对</translation>
    </message>
    <message>
        <source>Saved by Driftscope, or the viewer&apos;s .vis.config</source>
        <translation>由 Driftscope 保存，或可视化工具的 .vis.config</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>FSDP training against inference</source>
        <translation>FSDP 训练对比推理</translation>
    </message>
    <message>
        <source>Megatron training against inference</source>
        <translation>Megatron 训练对比推理</translation>
    </message>
    <message>
        <source>Preset</source>
        <translation>预设</translation>
    </message>
    <message>
        <source>Inferred from the dumps; or one number, or the target&apos;s and the bench&apos;s: 8,1</source>
        <translation>从 dump 推断；也可填一个数，或分别填待测和标杆：8,1</translation>
    </message>
    <message>
        <source>Tensor parallel</source>
        <translation>张量并行</translation>
    </message>
    <message>
        <source>Pipeline parallel</source>
        <translation>流水线并行</translation>
    </message>
    <message>
        <source>Number of ranks</source>
        <translation>Rank 数量</translation>
    </message>
    <message>
        <source>Rank order</source>
        <translation>Rank 顺序</translation>
    </message>
    <message>
        <source>Calibration</source>
        <translation>校准</translation>
    </message>
    <message>
        <source>msprobe&apos;s matmul.yaml: tensors are multiplied by its matrices first</source>
        <translation>msprobe 的 matmul.yaml：张量先与其中的矩阵相乘</translation>
    </message>
    <message>
        <source>Skip the uninitialized rows of a grouped matmul</source>
        <translation>忽略分组矩阵乘未写入的行</translation>
    </message>
    <message>
        <source>Choose a File…</source>
        <translation>选择文件…</translation>
    </message>
    <message>
        <source>Tokenizer</source>
        <translation>分词器</translation>
    </message>
    <message>
        <source>A tokenizer.json, for the text of generated tokens</source>
        <translation>tokenizer.json，用于显示生成的 token 的文本</translation>
    </message>
</context>
<context>
    <name>driftscope::OverviewPane</name>
    <message>
        <source>Overview</source>
        <translation>概览</translation>
    </message>
</context>
<context>
    <name>driftscope::PlaneBar</name>
    <message>
        <source>Axis of the rows</source>
        <translation>行所在的轴</translation>
    </message>
    <message>
        <source>Axis of the columns</source>
        <translation>列所在的轴</translation>
    </message>
    <message>
        <source>Rows: axis %1</source>
        <translation>行：轴 %1</translation>
    </message>
    <message>
        <source>Columns: axis %1</source>
        <translation>列：轴 %1</translation>
    </message>
    <message>
        <source>Slice of axis %1</source>
        <translation>轴 %1 的切片</translation>
    </message>
    <message>
        <source>An index from 0 to %1, or the most extreme element over all of them</source>
        <translation>0 到 %1 的索引，或取所有切片中最极端的元素</translation>
    </message>
    <message>
        <source>Axis %1: </source>
        <translation>轴 %1：</translation>
    </message>
    <message>
        <source>Axis %1: all</source>
        <translation>轴 %1：全部</translation>
    </message>
</context>
<context>
    <name>driftscope::ProblemsPane</name>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Severity</source>
        <translation>级别</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Nothing was repaired or skipped.</source>
        <translation>没有需要修复或忽略的内容。</translation>
    </message>
</context>
<context>
    <name>driftscope::RanksPane</name>
    <message>
        <source>There is no dump for this step and rank.</source>
        <translation>该 step 和 rank 没有 dump。</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>Largest relative error: %1</source>
        <translation>最大相对误差：%1</translation>
    </message>
    <message>
        <source>Rank</source>
        <translation>Rank</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Step</translation>
    </message>
    <message>
        <source>Rank %1: %2</source>
        <translation>Rank %1：%2</translation>
    </message>
    <message>
        <source>Rank %1 sends error %2: %3</source>
        <translation>Rank %1 发送的误差为 %2：%3</translation>
    </message>
    <message>
        <source>Peers of this call</source>
        <translation>该调用的通信对端</translation>
    </message>
    <message>
        <source>Steps and ranks</source>
        <translation>Step 与 rank</translation>
    </message>
    <message>
        <source>Legend</source>
        <translation>图例</translation>
    </message>
    <message>
        <source>Double-click a peer, or press Enter, to open its call.</source>
        <translation>双击对端或按 Enter 键打开其调用。</translation>
    </message>
    <message>
        <source>Steps and ranks appear here once all of them have been compared.</source>
        <translation>所有 step 和 rank 比对完成后会显示在这里。</translation>
    </message>
</context>
<context>
    <name>driftscope::RowErrorPlot</name>
    <message>
        <source>Error per row</source>
        <translation>每行误差</translation>
    </message>
    <message>
        <source>&lt;b&gt;Magnitude&lt;/b&gt; along the tensor</source>
        <translation>沿张量的&lt;b&gt;幅值&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Largest magnitude&lt;/b&gt; in each row</source>
        <translation>每行的&lt;b&gt;最大幅值&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Error&lt;/b&gt; along the tensor</source>
        <translation>沿张量的&lt;b&gt;误差&lt;/b&gt;</translation>
    </message>
    <message>
        <source>&lt;b&gt;Largest error&lt;/b&gt; in each row</source>
        <translation>每行的&lt;b&gt;最大误差&lt;/b&gt;</translation>
    </message>
</context>
<context>
    <name>driftscope::RowTableView</name>
    <message>
        <source>Default Columns</source>
        <translation>默认列</translation>
    </message>
    <message>
        <source>Nothing to show. A search or a filter may be hiding it.</source>
        <translation>没有可显示的内容，可能被搜索或筛选隐藏了。</translation>
    </message>
</context>
<context>
    <name>driftscope::RunPickers</name>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Step</translation>
    </message>
    <message>
        <source>Rank</source>
        <translation>Rank</translation>
    </message>
    <message>
        <source>Rule set</source>
        <translation>规则集</translation>
    </message>
    <message>
        <source>Tolerates rounding error, and distinguishes origins from the nodes that inherit their error</source>
        <translation>允许舍入可解释的差异，并区分误差源头和继承误差的节点</translation>
    </message>
    <message>
        <source>Any difference counts</source>
        <translation>任何差异都算</translation>
    </message>
    <message>
        <source>The thresholds of msprobe&apos;s current release</source>
        <translation>msprobe 当前版本的阈值</translation>
    </message>
    <message>
        <source>The red and yellow rules of msprobe 1.x</source>
        <translation>msprobe 1.x 的红黄高亮规则</translation>
    </message>
    <message>
        <source>Rules: %1</source>
        <translation>规则：%1</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Target: %1</source>
        <translation>待测：%1</translation>
    </message>
    <message>
        <source>Bench: %1</source>
        <translation>标杆：%1</translation>
    </message>
    <message>
        <source>Step %1</source>
        <translation>Step %1</translation>
    </message>
    <message>
        <source>Rank %1</source>
        <translation>Rank %1</translation>
    </message>
</context>
<context>
    <name>driftscope::SamplePlot</name>
    <message>
        <source>The selected tensor across steps and ranks</source>
        <translation>所选张量在各 step 和 rank 上的变化</translation>
    </message>
    <message>
        <source>Rank</source>
        <translation>Rank</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Step</translation>
    </message>
    <message>
        <source>bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>step %1</source>
        <translation>step %1</translation>
    </message>
    <message>
        <source>other steps</source>
        <translation>其他 step</translation>
    </message>
    <message>
        <source>rank %1</source>
        <translation>rank %1</translation>
    </message>
    <message>
        <source>other ranks</source>
        <translation>其他 rank</translation>
    </message>
    <message>
        <source>On the bench: %1</source>
        <translation>标杆侧：%1</translation>
    </message>
</context>
<context>
    <name>driftscope::ScatterPlot</name>
    <message>
        <source>Target against bench</source>
        <translation>待测对标杆</translation>
    </message>
    <message>
        <source>&lt;b&gt;Target&lt;/b&gt; ↑ against &lt;b&gt;bench&lt;/b&gt; →</source>
        <translation>&lt;b&gt;待测&lt;/b&gt; ↑ 对 &lt;b&gt;标杆&lt;/b&gt; →</translation>
    </message>
    <message>
        <source>&lt;b&gt;Target&lt;/b&gt; ↑ against &lt;b&gt;reference&lt;/b&gt; →</source>
        <translation>&lt;b&gt;待测&lt;/b&gt; ↑ 对 &lt;b&gt;参考值&lt;/b&gt; →</translation>
    </message>
</context>
<context>
    <name>driftscope::SearchField</name>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Search by regular expression (Alt+R)</source>
        <translation>按正则表达式搜索 (Alt+R)</translation>
    </message>
    <message>
        <source>Regular expression</source>
        <translation>正则表达式</translation>
    </message>
    <message>
        <source>Search names</source>
        <translation>搜索名称</translation>
    </message>
</context>
<context>
    <name>driftscope::SourcePane</name>
    <message>
        <source>Source</source>
        <translation>源码</translation>
    </message>
</context>
<context>
    <name>driftscope::StackView</name>
    <message>
        <source>The target&apos;s call stack</source>
        <translation>待测侧调用栈</translation>
    </message>
    <message>
        <source>The bench&apos;s call stack</source>
        <translation>标杆侧调用栈</translation>
    </message>
    <message>
        <source>Open in Editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>Copy Line</source>
        <translation>复制此行</translation>
    </message>
    <message>
        <source>Copy Stack</source>
        <translation>复制调用栈</translation>
    </message>
    <message>
        <source>Choose Editor…</source>
        <translation>选择编辑器…</translation>
    </message>
    <message>
        <source>Choose Source Directory…</source>
        <translation>选择源码目录…</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>the forward call</source>
        <translation>前向调用</translation>
    </message>
    <message>
        <source>Select a node to see where it was called.</source>
        <translation>选择一个节点以查看其调用位置。</translation>
    </message>
    <message>
        <source>The dump has no call stack for this node.</source>
        <translation>dump 中没有该节点的调用栈。</translation>
    </message>
    <message>
        <source>This run did not make the call.</source>
        <translation>这次运行没有执行该调用。</translation>
    </message>
    <message>
        <source>%1 is not on this machine. Choose the directory that holds your copy of the sources?</source>
        <translation>本机上没有 %1。要选择存放源码副本的目录吗？</translation>
    </message>
    <message>
        <source>Cannot start the editor &quot;%1&quot;. Choose another?</source>
        <translation>无法启动编辑器“%1”。要另选一个吗？</translation>
    </message>
    <message>
        <source>Choose Editor</source>
        <translation>选择编辑器</translation>
    </message>
    <message>
        <source>The command that opens a file, with %f for the file and %l for the line.
For example: code --goto %f:%l</source>
        <translation>打开文件的命令，其中 %f 表示文件，%l 表示行号。
例如：code --goto %f:%l</translation>
    </message>
    <message>
        <source>Choose Source Directory</source>
        <translation>选择源码目录</translation>
    </message>
</context>
<context>
    <name>driftscope::StatusBar</name>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Writing</source>
        <translation>正在写入</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>正在处理</translation>
    </message>
    <message>
        <source>Finding dumps</source>
        <translation>正在查找 dump</translation>
    </message>
    <message>
        <source>Reading</source>
        <translation>正在读取</translation>
    </message>
    <message>
        <source>Pairing</source>
        <translation>正在配对</translation>
    </message>
    <message>
        <source>Measuring</source>
        <translation>正在度量</translation>
    </message>
    <message>
        <source>Diagnosing</source>
        <translation>正在判定</translation>
    </message>
    <message>
        <source>Recomputing</source>
        <translation>正在重算</translation>
    </message>
</context>
<context>
    <name>driftscope::TablePane</name>
    <message>
        <source>Table of values</source>
        <translation>数值表格</translation>
    </message>
</context>
<context>
    <name>driftscope::TensorAcrossRun</name>
    <message>
        <source>Plotted quantity</source>
        <translation>绘制的量</translation>
    </message>
    <message>
        <source>Relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>L2 norm</source>
        <translation>L2 范数</translation>
    </message>
    <message>
        <source>Maximum</source>
        <translation>最大值</translation>
    </message>
    <message>
        <source>Minimum</source>
        <translation>最小值</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>均值</translation>
    </message>
    <message>
        <source>Horizontal axis</source>
        <translation>横轴</translation>
    </message>
    <message>
        <source>By step</source>
        <translation>按 step</translation>
    </message>
    <message>
        <source>By rank</source>
        <translation>按 rank</translation>
    </message>
    <message>
        <source>Select a node or a tensor to follow it across steps and ranks.</source>
        <translation>选择一个节点或张量，查看它在各 step 和 rank 上的变化。</translation>
    </message>
    <message>
        <source>%1 of %2 dumps read.</source>
        <translation>已读取 %2 份 dump 中的 %1 份。</translation>
    </message>
    <message>
        <source>%1 of %2 dumps could not be read.</source>
        <translation>%2 份 dump 中有 %1 份无法读取。</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Read the Others</source>
        <translation>读取其余部分</translation>
    </message>
</context>
<context>
    <name>driftscope::TensorHeatMap</name>
    <message>
        <source>Heat map</source>
        <translation>热力图</translation>
    </message>
    <message>
        <source>Quantity in the heat map</source>
        <translation>热力图显示的量</translation>
    </message>
    <message>
        <source>Difference</source>
        <translation>差值</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>&lt;b&gt;Heat map&lt;/b&gt;</source>
        <translation>&lt;b&gt;热力图&lt;/b&gt;</translation>
    </message>
    <message>
        <source>Zoom out (-)</source>
        <translation>缩小（-）</translation>
    </message>
    <message>
        <source>Zoom in (+, or the wheel). Drag to pan.</source>
        <translation>放大（+ 或滚轮）。拖动可平移。</translation>
    </message>
    <message>
        <source>Fit</source>
        <translation>适合</translation>
    </message>
    <message>
        <source>Show the whole tensor (F)</source>
        <translation>显示整个张量（F）</translation>
    </message>
</context>
<context>
    <name>driftscope::TensorInspector</name>
    <message>
        <source>Tensor inspector</source>
        <translation>张量查看器</translation>
    </message>
    <message>
        <source>Why no tensor is shown</source>
        <translation>未显示张量的原因</translation>
    </message>
    <message>
        <source>Summary of the tensor</source>
        <translation>张量概要</translation>
    </message>
    <message>
        <source>Cannot read the tensor.
%1
%2</source>
        <translation>无法读取该张量。
%1
%2</translation>
    </message>
    <message>
        <source>Pages of the inspector</source>
        <translation>查看器页面</translation>
    </message>
    <message>
        <source>Plots</source>
        <translation>图表</translation>
    </message>
    <message>
        <source>Elements</source>
        <translation>元素</translation>
    </message>
    <message>
        <source>Reading the tensor</source>
        <translation>正在读取张量</translation>
    </message>
    <message>
        <source>Select a node to inspect its tensors element by element.</source>
        <translation>选择一个节点以逐元素查看其张量。</translation>
    </message>
    <message>
        <source>The dump has no values for this node.</source>
        <translation>dump 中没有该节点的值。</translation>
    </message>
    <message>
        <source>No file was saved for this tensor.</source>
        <translation>没有为该张量保存文件。</translation>
    </message>
    <message>
        <source>This dump holds no elements, only summaries of them.
Dump again with msprobe&apos;s task set to &quot;tensor&quot; to see them here.</source>
        <translation>该 dump 不含元素，只有统计信息。
将 msprobe 的 task 设为“tensor”后重新 dump，即可在此查看。</translation>
    </message>
    <message>
        <source>A saved comparison holds no elements, and its dump directories are not on this machine.</source>
        <translation>已保存的比对结果不含元素，且其 dump 目录不在本机上。</translation>
    </message>
    <message>
        <source>Pattern: %1.</source>
        <translation>误差模式：%1。</translation>
    </message>
    <message>
        <source>This tensor has the shape %1, and so no elements.</source>
        <translation>该张量的形状为 %1，因此没有元素。</translation>
    </message>
    <message>
        <source>Only the target is shown.</source>
        <translation>只显示待测侧。</translation>
    </message>
    <message>
        <source>Only the bench is shown.</source>
        <translation>只显示标杆侧。</translation>
    </message>
    <message>
        <source>The finite elements range from %1 to %2.</source>
        <translation>有限元素的范围为 %1 到 %2。</translation>
    </message>
    <message>
        <source>The target has %L1 NaN and %L2 Inf.</source>
        <translation>待测侧有 %L1 个 NaN 和 %L2 个 Inf。</translation>
    </message>
    <message>
        <source>The bench has %L1 NaN and %L2 Inf.</source>
        <translation>标杆侧有 %L1 个 NaN 和 %L2 个 Inf。</translation>
    </message>
    <message>
        <source>None of this node&apos;s values is a tensor.</source>
        <translation>该节点的值都不是张量。</translation>
    </message>
    <message>
        <source>Against reference</source>
        <translation>对比参考值</translation>
    </message>
    <message>
        <source>Compare the target with this call recomputed in float64 from the target&apos;s own inputs</source>
        <translation>将待测与用其自身输入以 float64 重算的结果比对</translation>
    </message>
    <message>
        <source>The local error is %1; the bound is %2.</source>
        <translation>局部误差为 %1；上界为 %2。</translation>
    </message>
    <message>
        <source>The reference has %L1 NaN and %L2 Inf.</source>
        <translation>参考值有 %L1 个 NaN 和 %L2 个 Inf。</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token</translation>
    </message>
</context>
<context>
    <name>driftscope::TensorMetadata</name>
    <message>
        <source>Target: %1</source>
        <translation>待测：%1</translation>
    </message>
    <message>
        <source>Bench: %1</source>
        <translation>标杆：%1</translation>
    </message>
    <message>
        <source>Difference: %1</source>
        <translation>差值：%1</translation>
    </message>
    <message>
        <source>Reference: %1</source>
        <translation>参考值：%1</translation>
    </message>
    <message>
        <source>Reference</source>
        <translation>参考值</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
</context>
<context>
    <name>driftscope::TokenErrorPage</name>
    <message>
        <source>Caption of the token map</source>
        <translation>token 图的说明</translation>
    </message>
    <message>
        <source>Layers in the token map</source>
        <translation>token 图中的层</translation>
    </message>
    <message>
        <source>Blocks</source>
        <translation>块</translation>
    </message>
    <message>
        <source>All modules</source>
        <translation>所有模块</translation>
    </message>
    <message>
        <source>Cannot compute the error by token. %1</source>
        <translation>无法计算各 token 的误差。%1</translation>
    </message>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>The error by token needs the token ids and tensors of both runs, and tokens that the runs have in common.</source>
        <translation>各 token 的误差需要两次运行的 token id 和张量，且两次运行须有相同的 token。</translation>
    </message>
    <message>
        <source>Relative error of each token at each layer&apos;s output, without padding</source>
        <translation>每个 token 在各层输出处的相对误差，不含填充</translation>
    </message>
</context>
<context>
    <name>driftscope::TokenHeatMap</name>
    <message>
        <source>Error by token and layer</source>
        <translation>按 token 和层的误差</translation>
    </message>
    <message>
        <source>Sequence %1, position %2: token %3</source>
        <translation>序列 %1，位置 %2：token %3</translation>
    </message>
    <message>
        <source>Not compared</source>
        <translation>未比对</translation>
    </message>
    <message>
        <source>NaN or Inf</source>
        <translation>NaN 或 Inf</translation>
    </message>
    <message>
        <source>Relative error: %1</source>
        <translation>相对误差：%1</translation>
    </message>
    <message>
        <source>Log-probability of the next token: %1 against %2</source>
        <translation>下一个 token 的对数概率：%1，标杆侧为 %2</translation>
    </message>
    <message>
        <source>Token position</source>
        <translation>token 位置</translation>
    </message>
    <message>
        <source>Sequence %1</source>
        <translation>序列 %1</translation>
    </message>
</context>
<context>
    <name>driftscope::TranslatableMessage</name>
    <message>
        <source>Unknown command &quot;%1&quot;. Run driftscope-cli --help for the list of commands.</source>
        <translation>没有命令“%1”。可用的命令是 compare 和 merge。</translation>
    </message>
    <message>
        <source>Invalid --format &quot;%1&quot;: expected xlsx, csv, html, drift or none.</source>
        <translation>--format 接受 xlsx、csv、html、drift 或 none，不接受“%1”。</translation>
    </message>
    <message>
        <source>Wrote %1</source>
        <translation>已写入 %1</translation>
    </message>
    <message>
        <source>A shard writes only its parts. Pass other output options to the merge command.</source>
        <translation>分片任务只写出自己的分片。其他文件请通过 merge 命令生成。</translation>
    </message>
    <message>
        <source>Shard %1/%2 finished. Parts written: %3. Parts reused: %4.</source>
        <translation>分片任务 %1/%2 已完成。写入 %3 个分片，沿用 %4 个分片。</translation>
    </message>
    <message>
        <source>merge takes one directory: the one that the shards wrote their parts to.</source>
        <translation>merge 接受一个目录：各分片任务写入分片的目录。</translation>
    </message>
    <message>
        <source>Missing command, such as compare or merge. See --help.</source>
        <translation>请以命令 compare 或 merge 开头。参见 --help。</translation>
    </message>
    <message>
        <source>Finding dumps (%1%)</source>
        <translation>正在查找 dump（%1%）</translation>
    </message>
    <message>
        <source>Reading dumps (%1%)</source>
        <translation>正在读取 dump（%1%）</translation>
    </message>
    <message>
        <source>Pairing calls (%1%)</source>
        <translation>正在配对调用（%1%）</translation>
    </message>
    <message>
        <source>Comparing (%1%)</source>
        <translation>正在比对（%1%）</translation>
    </message>
    <message>
        <source>Diagnosing (%1%)</source>
        <translation>正在查找原因（%1%）</translation>
    </message>
    <message>
        <source>Writing reports (%1%)</source>
        <translation>正在写报告（%1%）</translation>
    </message>
    <message>
        <source>Cannot write the result to standard output: %1.</source>
        <translation>无法输出结果：%1。</translation>
    </message>
    <message>
        <source>For the first findings, write a config.json and a replay script.</source>
        <translation>为最重要的几项发现写出 config.json 和复现脚本。</translation>
    </message>
    <message>
        <source>Write the pairs that were inferred, for --pairs.</source>
        <translation>写出推断得到的配对，供 --pairs 使用。</translation>
    </message>
    <message>
        <source>Also set chosen rows of all ranks side by side, from msprobe&apos;s YAML.</source>
        <translation>按 msprobe 的 YAML，将所有 rank 的选定行并排写出。</translation>
    </message>
    <message>
        <source>Finding %1: %2</source>
        <translation>发现 %1：%2</translation>
    </message>
    <message>
        <source>Cannot read the file: %1.</source>
        <translation>无法读取文件：%1。</translation>
    </message>
    <message>
        <source>Invalid compare.json: %1</source>
        <translation>这不是 msprobe 的 compare.json：%1</translation>
    </message>
    <message>
        <source>The file names no target under &quot;npu_path&quot;.</source>
        <translation>文件的“npu_path”下没有给出待测对象。</translation>
    </message>
    <message>
        <source>Unexpected argument &quot;%1&quot;. Quote a path that contains spaces.</source>
        <translation>参数“%1”不属于任何选项。含空格的路径需要加引号。</translation>
    </message>
    <message>
        <source>Missing target dump: specify it with -tp. See --help.</source>
        <translation>请用 -tp 指定要查看的 dump。参见 --help。</translation>
    </message>
    <message>
        <source>Out of memory. Set DRIFTSCOPE_THREADS to a lower thread count to reduce memory use.</source>
        <translation>内存不足。减少线程可降低内存占用：请设置 DRIFTSCOPE_THREADS。</translation>
    </message>
    <message>
        <source>Error: %1</source>
        <translation>错误：%1</translation>
    </message>
    <message>
        <source>The language of messages and findings: en or zh_CN.</source>
        <translation>消息和发现所用的语言：en 或 zh_CN。</translation>
    </message>
    <message>
        <source>Show this help.</source>
        <translation>显示此帮助。</translation>
    </message>
    <message>
        <source>Show the version.</source>
        <translation>显示版本。</translation>
    </message>
    <message>
        <source>The run under test: a dump.json, or any directory above one.</source>
        <translation>待测的运行：dump.json 或其任意上级目录。</translation>
    </message>
    <message>
        <source>msprobe&apos;s compare.json, with npu_path and bench_path.</source>
        <translation>msprobe 的 compare.json，含 npu_path 和 bench_path。</translation>
    </message>
    <message>
        <source>Compare one shard of the steps and ranks, and write parts to merge.</source>
        <translation>比对一部分 step 和 rank，并写出待合并的分片。</translation>
    </message>
    <message>
        <source>The output directory. The default is ./output.</source>
        <translation>报告的输出目录，默认为 ./output。</translation>
    </message>
    <message>
        <source>Any of xlsx (default), csv, html and drift, with commas; or none.</source>
        <translation>xlsx（默认）、csv、html、drift 中的任意几种，用逗号分隔；或 none。</translation>
    </message>
    <message>
        <source>Print only the result, as JSON.</source>
        <translation>只以 JSON 输出结果。</translation>
    </message>
    <message>
        <source>Unknown option %1. See --help.</source>
        <translation>没有选项 %1。参见 --help。</translation>
    </message>
    <message>
        <source>%1 takes no value.</source>
        <translation>%1 不接受值。</translation>
    </message>
    <message>
        <source>%1 requires a value: %2.</source>
        <translation>%1 需要一个值：%2。</translation>
    </message>
    <message>
        <source>A step or rank could not be compared.</source>
        <translation>有 step 或 rank 无法比对。</translation>
    </message>
    <message>
        <source>Parts of the run are missing, and a divergence could begin in one of them.</source>
        <translation>缺少部分分片，偏差可能正是从其中开始的。</translation>
    </message>
    <message>
        <source>The output path is inside the tensor directory of a dump. Choose another path.</source>
        <translation>该位置在 dump 的张量目录内，请另选位置。</translation>
    </message>
    <message>
        <source>Cannot write reports to this directory: %1.</source>
        <translation>无法向该目录写入报告：%1。</translation>
    </message>
    <message>
        <source>No translation for the language &quot;%1&quot;.</source>
        <translation>没有语言“%1”的翻译。</translation>
    </message>
    <message>
        <source>The ranks of the two runs hold different shards of the model, but their layout cannot be inferred, so they are not merged. Dump every rank, or specify --tp and --pp.</source>
        <translation>两次运行的各 rank 持有模型的不同部分，但布局不明，因此未合并。请 dump 所有 rank，或给出 --tp 和 --pp。</translation>
    </message>
    <message>
        <source>Compared as one model, with tp=%1, pp=%2 and dp=%3.</source>
        <translation>已作为一个整体模型比对，布局为 tp=%1、pp=%2、dp=%3。</translation>
    </message>
    <message>
        <source>A monitor&apos;s ranks are compared one by one, and cannot be merged.</source>
        <translation>监控数据的各 rank 逐个比对，不能合并。</translation>
    </message>
    <message>
        <source>This target dump was not compared, because the bench has no corresponding dump.</source>
        <translation>未比对这份待测 dump，因为标杆侧没有可与之配对的 dump。</translation>
    </message>
    <message>
        <source>This bench dump was skipped, because the target has no corresponding dump.</source>
        <translation>已忽略这份标杆 dump，因为待测侧没有可与之配对的 dump。</translation>
    </message>
    <message>
        <source>Paired with %1 by order alone, because the directory names differ.</source>
        <translation>目录名不同，仅按顺序与 %1 配对。</translation>
    </message>
    <message>
        <source>Paired with %1, based on the model inputs of the two runs.</source>
        <translation>根据两次运行的模型输入，与 %1 配对。</translation>
    </message>
    <message>
        <source>Paired with %1 by order alone: neither the numbers nor the model inputs agree.</source>
        <translation>编号和模型输入均不一致，仅按顺序与 %1 配对。</translation>
    </message>
    <message>
        <source>The bench has no dump of the same kind to compare with.</source>
        <translation>标杆侧没有可比对的同类 dump。</translation>
    </message>
    <message>
        <source>None of the selected steps and ranks has a dump to compare.</source>
        <translation>选定的 step 和 rank 都没有可比对的 dump。</translation>
    </message>
    <message>
        <source>Invalid --%1 &quot;%3&quot;: expected numbers and ranges from 0 to %2, such as 0,2,4-7.</source>
        <translation>--%1 接受 0 到 %2 的数字和范围，例如 0,2,4-7，不接受“%3”。</translation>
    </message>
    <message>
        <source>Invalid --rules &quot;%1&quot;: expected rounding, exact, msprobe or msprobe-classic.</source>
        <translation>--rules 接受 rounding、exact、msprobe 或 msprobe-classic，不接受“%1”。</translation>
    </message>
    <message>
        <source>--%1 takes one value, or one for the target and one for the bench.</source>
        <translation>--%1 接受一个值，或待测和标杆各一个值。</translation>
    </message>
    <message>
        <source>Invalid --%1 &quot;%2&quot;: expected a count from 1 to 65535.</source>
        <translation>--%1 接受 1 到 65535 的数量，不接受“%2”。</translation>
    </message>
    <message>
        <source>--vpp above 1 requires --pp above 1.</source>
        <translation>--vpp 大于 1 时，--pp 也必须大于 1。</translation>
    </message>
    <message>
        <source>Invalid --order &quot;%1&quot;: expected names as in tp-cp-ep-dp-pp.</source>
        <translation>--order 接受形如 tp-cp-ep-dp-pp 的名称，不接受“%1”。</translation>
    </message>
    <message>
        <source>The rule set: rounding (default), exact, msprobe or msprobe-classic.</source>
        <translation>判定规则：rounding（默认）、exact、msprobe 或 msprobe-classic。</translation>
    </message>
    <message>
        <source>A fault-free baseline run, which calibrates the rounding error.</source>
        <translation>另一次无故障的运行，用于测量舍入噪声的大小。</translation>
    </message>
    <message>
        <source>A file of suppressed findings, which do not affect the verdict.</source>
        <translation>已抑制的发现，它们不影响“一致”的结论。</translation>
    </message>
    <message>
        <source>Only these steps of the target, such as 0,2,4-7.</source>
        <translation>只比对待测侧的这些 step，例如 0,2,4-7。</translation>
    </message>
    <message>
        <source>Only these ranks of the target.</source>
        <translation>只比对待测侧的这些 rank。</translation>
    </message>
    <message>
        <source>Tensor-parallel ranks to merge: of both runs, or of target and bench.</source>
        <translation>要合并的张量并行 rank 数：两侧共用一个值，或分别给出。</translation>
    </message>
    <message>
        <source>Pipeline stages to merge. Without --tp and --pp, the layout is inferred.</source>
        <translation>要合并的流水线阶段数。不给出 --tp 和 --pp 时，从 dump 推断布局。</translation>
    </message>
    <message>
        <source>Accepted: virtual stages are read from the module names.</source>
        <translation>仅为兼容：虚拟阶段从模块名中读取。</translation>
    </message>
    <message>
        <source>With --tp or --pp, the number of ranks that each step must have.</source>
        <translation>与 --tp 或 --pp 同用，表示每个 step 应有的 rank 数。</translation>
    </message>
    <message>
        <source>How ranks are numbered for --tp and --pp (default: tp-cp-ep-dp-pp).</source>
        <translation>--tp 和 --pp 下 rank 的编号顺序（默认：tp-cp-ep-dp-pp）。</translation>
    </message>
    <message>
        <source>Pair modules according to this layer mapping.</source>
        <translation>按此 layer 映射配对模块。</translation>
    </message>
    <message>
        <source>Pair modules according to this cell mapping.</source>
        <translation>按此 cell 映射配对模块。</translation>
    </message>
    <message>
        <source>Pair operators according to this API mapping.</source>
        <translation>按此 API 映射配对算子。</translation>
    </message>
    <message>
        <source>Pair tensors according to this data mapping.</source>
        <translation>按此 data 映射配对张量。</translation>
    </message>
    <message>
        <source>Pairs saved by Driftscope, or the viewer&apos;s .vis.config.</source>
        <translation>Driftscope 保存的配对，或可视化工具的 .vis.config。</translation>
    </message>
    <message>
        <source>The target is a training run, and the bench an inference engine.</source>
        <translation>待测侧是训练，标杆侧是推理引擎。</translation>
    </message>
    <message>
        <source>The training framework for that: fsdp or megatron.</source>
        <translation>对应的训练框架：fsdp 或 megatron。</translation>
    </message>
    <message>
        <source>Multiply tensors by the matrices in this matmul.yaml first.</source>
        <translation>按此 matmul.yaml，先将张量与矩阵相乘。</translation>
    </message>
    <message>
        <source>Also evaluate the uninitialized rows of a grouped matmul.</source>
        <translation>同时判定分组矩阵乘未写入的行。</translation>
    </message>
    <message>
        <source>Accepted, and always enabled: call numbers may differ.</source>
        <translation>仅为兼容，始终开启：调用序号无需一致。</translation>
    </message>
    <message>
        <source>--consistent_check and --backend fsdp or megatron require each other.</source>
        <translation>--consistent_check 必须与 --backend fsdp 或 megatron 同用。</translation>
    </message>
    <message>
        <source>A baseline run is measured against the bench, but no bench was given.</source>
        <translation>基线运行需与标杆比对，但没有给出标杆。</translation>
    </message>
    <message>
        <source>The baseline run has no corresponding dump, so the rounding error is estimated.</source>
        <translation>基线运行中没有对应的 dump，因此噪声为估计值。</translation>
    </message>
    <message>
        <source>A monitor&apos;s output can only be compared with another monitor&apos;s.</source>
        <translation>监控输出只能与另一份监控输出比对。</translation>
    </message>
    <message>
        <source>A saved comparison contains both runs, and takes no other dump.</source>
        <translation>已保存的比对结果包含两次运行，不接受其他 dump。</translation>
    </message>
    <message>
        <source>This is the plan of a shard. Join the parts with driftscope-cli merge.</source>
        <translation>这是分片任务的计划。请用 driftscope-cli merge 合并各分片。</translation>
    </message>
    <message>
        <source>This part is missing. Run the shards again: finished parts are reused.</source>
        <translation>缺少该分片。请重新运行分片任务，已完成的分片会保留。</translation>
    </message>
    <message>
        <source>This part was written with different options. Run the shards again.</source>
        <translation>该分片是用其他选项生成的。请重新运行分片任务。</translation>
    </message>
    <message>
        <source>Shard %1/%2 is missing: it wrote no plan to this directory, or had different options.</source>
        <translation>缺少分片任务 %1/%2：它没有在此留下计划，或使用了其他选项。</translation>
    </message>
    <message>
        <source>No shard output in this directory. Specify the -o directory of compare --shard.</source>
        <translation>没有分片任务向这里写入。请给出 compare --shard 的 -o 目录。</translation>
    </message>
    <message>
        <source>--shard auto found no task index. Run it under srun, mpirun or torchrun, or specify --shard I/N.</source>
        <translation>--shard auto 未找到任务编号。请在 srun、mpirun 或 torchrun 下运行，或给出 --shard I/N。</translation>
    </message>
    <message>
        <source>Invalid --shard &quot;%1&quot;: expected auto, or I/N with I from 0 to N - 1.</source>
        <translation>--shard 接受 auto 或 I/N（I 为 0 到 N - 1），不接受“%1”。</translation>
    </message>
    <message>
        <source>A result file contains both runs. Open it without a second dump.</source>
        <translation>结果文件已包含两次运行，请单独打开。</translation>
    </message>
    <message>
        <source>Cannot extract the demo into this directory.</source>
        <translation>无法将示例解压到该目录。</translation>
    </message>
    <message>
        <source>Open the built-in example.</source>
        <translation>打开内置示例。</translation>
    </message>
    <message>
        <source>Select this node or module instead of the first finding.</source>
        <translation>选中该节点或模块，而不是第一项发现。</translation>
    </message>
    <message>
        <source>Save the window as a PNG once results are complete, and exit.</source>
        <translation>结果完成后将窗口保存为 PNG 并退出。</translation>
    </message>
    <message>
        <source>The window&apos;s size, such as 1366x768.</source>
        <translation>窗口大小，例如 1366x768。</translation>
    </message>
    <message>
        <source>light or dark.</source>
        <translation>light 或 dark。</translation>
    </message>
    <message>
        <source>en or zh_CN. The default follows the locale.</source>
        <translation>en 或 zh_CN。默认跟随系统区域设置。</translation>
    </message>
    <message>
        <source>Invalid --size &quot;%1&quot;: expected a width and a height up to 8192, such as 1366x768.</source>
        <translation>--size 接受不超过 8192 的宽和高，例如 1366x768，不接受“%1”。</translation>
    </message>
    <message>
        <source>Invalid --theme &quot;%1&quot;: expected light or dark.</source>
        <translation>--theme 接受 light 或 dark，不接受“%1”。</translation>
    </message>
    <message>
        <source>No display is available. Use driftscope-cli, or --screenshot.</source>
        <translation>没有可用于窗口的显示设备。请使用 driftscope-cli 或 --screenshot。</translation>
    </message>
    <message>
        <source>Unknown view &quot;%1&quot;. See --help.</source>
        <translation>没有视图“%1”。参见 --help。</translation>
    </message>
    <message>
        <source>No node is named &quot;%1&quot;.</source>
        <translation>没有名为“%1”的节点。</translation>
    </message>
    <message>
        <source>Demo</source>
        <translation>示例</translation>
    </message>
    <message>
        <source>The preset for training against inference matched no module. It requires dumps of level L0 or mix, with the training run as the target.</source>
        <translation>训推比对预设没有匹配到任何模块。它需要 L0 或 mix 级别的 dump，并以训练作为待测侧。</translation>
    </message>
    <message>
        <source>Line %1: the entry &quot;%2: %3&quot; matched nothing.</source>
        <translation>第 %1 行：条目“%2: %3”没有匹配项。</translation>
    </message>
    <message>
        <source>Both runs overflow. %1</source>
        <translation>两次运行都发生了溢出。%1</translation>
    </message>
    <message>
        <source>A buffer whose contents are not used.</source>
        <translation>内容未被使用的缓冲区。</translation>
    </message>
    <message>
        <source>The two runs seem to record different steps of this backward call.</source>
        <translation>两次运行记录的似乎是该反向调用的不同步骤。</translation>
    </message>
    <message>
        <source>The argument differs, but the result does not show it.</source>
        <translation>参数不同，但结果中看不出影响。</translation>
    </message>
    <message>
        <source>Error enters here.</source>
        <translation>误差从这里产生。</translation>
    </message>
    <message>
        <source>Not counted as a divergence: %1</source>
        <translation>未计为偏差：%1</translation>
    </message>
    <message>
        <source>Everything that was compared is identical.</source>
        <translation>比对的所有内容完全相同。</translation>
    </message>
    <message>
        <source>All compared statistics are identical.</source>
        <translation>比对的所有统计量完全相同。</translation>
    </message>
    <message>
        <source>NaN or Inf</source>
        <translation>NaN 或 Inf</translation>
    </message>
    <message>
        <source>%1 has %2 in %3, the bench in %4.</source>
        <translation>%1 的 %2 为 %3，标杆侧为 %4。</translation>
    </message>
    <message>
        <source>Look for a cast or a mixed-precision rule that only one side applies.</source>
        <translation>请查找只在一侧生效的类型转换或混合精度规则。</translation>
    </message>
    <message>
        <source>At %1, %2 is %3 and on the bench %4.</source>
        <translation>在 %1 处，%2 是%3，标杆侧是%4。</translation>
    </message>
    <message>
        <source>Compare the batch, the padding, the layout and the parallel settings of the two runs.</source>
        <translation>请比较两次运行的批次、填充、数据布局和并行设置。</translation>
    </message>
    <message>
        <source>Compare the other ranks of the same step, where the error probably began.</source>
        <translation>请比对同一 step 的其他 rank，误差很可能从那里开始。</translation>
    </message>
    <message>
        <source>The parameter %2 of %1 is %3 and on the bench %4.</source>
        <translation>%1 的参数 %2 是%3，标杆侧是%4。</translation>
    </message>
    <message>
        <source>The parameter %2 of %1 differs by %3.</source>
        <translation>%1 的参数 %2 相差 %3。</translation>
    </message>
    <message>
        <source>Load the same checkpoint on both sides, and check how this parameter is converted, initialised and updated.</source>
        <translation>请在两侧加载同一个检查点，并检查该参数的转换、初始化和更新方式。</translation>
    </message>
    <message>
        <source>%1 is called with %4 = %2, the bench with %3.</source>
        <translation>%1 调用时 %4 = %2，标杆侧为 %3。</translation>
    </message>
    <message>
        <source>%1 multiplies by %2, the bench by %3.</source>
        <translation>%1 乘以 %2，而标杆侧乘以 %3。</translation>
    </message>
    <message>
        <source>%1 adds %2, the bench %3.</source>
        <translation>%1 加上 %2，而标杆侧加上 %3。</translation>
    </message>
    <message>
        <source>Find where this value is set on each side, and make the two equal.</source>
        <translation>请找到两侧设置该值的位置，并使其一致。</translation>
    </message>
    <message>
        <source>%1 runs other operators than the bench, ending in %3, and their result differs by %2.</source>
        <translation>%1 执行的算子与标杆侧不同，以 %3 结束，结果相差 %2。</translation>
    </message>
    <message>
        <source>Only the bench runs %3 in %1, and the result differs by %2.</source>
        <translation>只有标杆侧在 %1 中执行 %3，结果相差 %2。</translation>
    </message>
    <message>
        <source>The difference first shows in %1.</source>
        <translation>差异最先出现在 %1。</translation>
    </message>
    <message>
        <source>The producer is called at %1, line %2: %3</source>
        <translation>产生该值的调用位于 %1 第 %2 行：%3</translation>
    </message>
    <message>
        <source>Replay the call on the saved scores, on both devices.</source>
        <translation>请在两种设备上用保存的分数重放该调用。</translation>
    </message>
    <message>
        <source>%1 returns NaN or Inf on the bench, but not on the target.</source>
        <translation>%1 在标杆侧返回 NaN 或 Inf，待测侧则没有。</translation>
    </message>
    <message>
        <source>%1 returns NaN or Inf where the bench does not.</source>
        <translation>%1 返回 NaN 或 Inf，而标杆侧没有。</translation>
    </message>
    <message>
        <source>Its input was already wrong, so fix the earlier finding first.</source>
        <translation>它的输入已经有误，请先修复之前的发现。</translation>
    </message>
    <message>
        <source>Run this call in a wider type, or replay it on the saved inputs.</source>
        <translation>请用更宽的类型执行该调用，或用保存的输入重放。</translation>
    </message>
    <message>
        <source>%1 returns other bits than the bench from the same inputs.</source>
        <translation>%1 在输入相同的情况下，结果与标杆侧按位不同。</translation>
    </message>
    <message>
        <source>%1 has matching inputs, and %2.</source>
        <translation>%1 的输入一致，但%2。</translation>
    </message>
    <message>
        <source>The dump does not show the calls inside. Dump this region at level mix to name the operator.</source>
        <translation>dump 没有记录内部的调用。请以 mix 级别 dump 该区域以定位算子。</translation>
    </message>
    <message>
        <source>The forward values agree, so check the gradient&apos;s formula or kernel.</source>
        <translation>前向的值一致，请检查梯度的公式或 kernel。</translation>
    </message>
    <message>
        <source>Check for a reduced-precision mode such as HF32 or TF32, or for an approximate kernel.</source>
        <translation>请检查是否启用了 HF32、TF32 等降精度模式，或使用了近似 kernel。</translation>
    </message>
    <message>
        <source>Replay the call on the saved inputs on both devices, or replace it with an equivalent.</source>
        <translation>请在两种设备上用保存的输入重放该调用，或换用等价的算子。</translation>
    </message>
    <message>
        <source>Pattern: %1.</source>
        <translation>误差模式：%1。</translation>
    </message>
    <message>
        <source>Max, Min and Norm are all %1 times the bench&apos;s.</source>
        <translation>Max、Min 和 Norm 都是标杆侧的 %1 倍。</translation>
    </message>
    <message>
        <source>Its inputs already carry an error of %1 from an earlier finding.</source>
        <translation>它的输入已带有来自之前发现的 %1 误差。</translation>
    </message>
    <message>
        <source>not given</source>
        <translation>未给出</translation>
    </message>
    <message>
        <source>a tensor of shape %1</source>
        <translation>形状为 %1 的张量</translation>
    </message>
    <message>
        <source>Values begin to grow in %1, by a factor of %2, and overflow later in %3.</source>
        <translation>数值从 %1 开始增大（%2 倍），随后在 %3 溢出。</translation>
    </message>
    <message>
        <source>Check this call&apos;s arguments, for a backward call those of its forward call: masks, scales and sequence lengths.</source>
        <translation>请检查该调用的参数（反向调用则检查其前向调用）：掩码、缩放和序列长度。</translation>
    </message>
    <message>
        <source>The first %2 arrives from another rank in %1.</source>
        <translation>第一个 %2 在 %1 处从其他 rank 传入。</translation>
    </message>
    <message>
        <source>Check the other ranks of the same step.</source>
        <translation>请检查同一 step 的其他 rank。</translation>
    </message>
    <message>
        <source>Run this call in a wider type, or keep its input in range.</source>
        <translation>请用更宽的类型执行该调用，或将其输入限制在范围内。</translation>
    </message>
    <message>
        <source>The first %2 is already in %3 of %1.</source>
        <translation>第一个 %2 已存在于 %1 的 %3 中。</translation>
    </message>
    <message>
        <source>No recorded call produced it. Check the data, the weights and the step before.</source>
        <translation>它不是由任何已记录的调用产生的。请检查数据、权重和上一个 step。</translation>
    </message>
    <message>
        <source>The run holds no NaN or Inf. Open a bench to compare its numbers.</source>
        <translation>这次运行中没有 NaN 或 Inf。打开标杆即可比对数值。</translation>
    </message>
    <message>
        <source>Holds NaN or Inf.</source>
        <translation>含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>Only the target runs %1.</source>
        <translation>只有待测侧执行 %1。</translation>
    </message>
    <message>
        <source>Only the bench runs %1.</source>
        <translation>只有标杆侧执行 %1。</translation>
    </message>
    <message>
        <source>Dump with the task &quot;statistics&quot; to see whether this changes the numbers.</source>
        <translation>请用“statistics”任务 dump，以查看这是否改变数值。</translation>
    </message>
    <message>
        <source>the result is all zeros</source>
        <translation>结果全为零</translation>
    </message>
    <message>
        <source>the result has the opposite sign of the bench&apos;s</source>
        <translation>结果与标杆侧符号相反</translation>
    </message>
    <message>
        <source>the result is %1 times the bench&apos;s</source>
        <translation>结果是标杆侧的 %1 倍</translation>
    </message>
    <message>
        <source>every element is %1 above the bench&apos;s</source>
        <translation>每个元素都比标杆侧大 %1</translation>
    </message>
    <message>
        <source>every element is %1 below the bench&apos;s</source>
        <translation>每个元素都比标杆侧小 %1</translation>
    </message>
    <message>
        <source>the result is the bench&apos;s with axes %1 and %2 transposed</source>
        <translation>结果是标杆侧交换轴 %1 和轴 %2 所得</translation>
    </message>
    <message>
        <source>the result is a permutation of the bench&apos;s values</source>
        <translation>结果含有标杆侧的值，只是顺序不同</translation>
    </message>
    <message>
        <source>the result is zero in %1</source>
        <translation>结果在%1处为零</translation>
    </message>
    <message>
        <source>the sign is flipped in %1</source>
        <translation>%1处的符号相反</translation>
    </message>
    <message>
        <source>the result is %2 times the bench&apos;s in %1</source>
        <translation>结果在%1处是标杆侧的 %2 倍</translation>
    </message>
    <message>
        <source>the difference is confined to %1</source>
        <translation>差异仅限于%1</translation>
    </message>
    <message>
        <source>%4 indices of axis %1, between %2 and %3</source>
        <translation>轴 %1 上 %2 到 %3 之间的 %4 个索引</translation>
    </message>
    <message>
        <source>index %2 of axis %1</source>
        <translation>轴 %1 的索引 %2</translation>
    </message>
    <message>
        <source>indices %2 to %3 of axis %1</source>
        <translation>轴 %1 的索引 %2 到 %3</translation>
    </message>
    <message>
        <source>the element at %1</source>
        <translation>位于 %1 的元素</translation>
    </message>
    <message>
        <source>the contiguous elements %1 to %2 of %3</source>
        <translation>%3 个元素中连续的第 %1 到 %2 个</translation>
    </message>
    <message>
        <source>row %1 of %2</source>
        <translation>%2 行中的第 %1 行</translation>
    </message>
    <message>
        <source>each row is the bench&apos;s times a per-row factor</source>
        <translation>每一行都是标杆侧乘以各自的系数</translation>
    </message>
    <message>
        <source>The last axis holds the real and the imaginary part.</source>
        <translation>最后一个轴是实部和虚部。</translation>
    </message>
    <message>
        <source>Only one side is complex, and it is shown as magnitudes.</source>
        <translation>只有一侧是复数，以模的形式显示。</translation>
    </message>
    <message>
        <source>Cannot concatenate the parts of the tensor: their shapes or dtypes differ.</source>
        <translation>张量各部分的形状或类型不同，无法拼接。</translation>
    </message>
    <message>
        <source>Complex tensors cannot be added or multiplied before they are compared.</source>
        <translation>复数张量不能在比对前相加或相乘。</translation>
    </message>
    <message>
        <source>The matrix transform cannot multiply shape %1 by shape %2.</source>
        <translation>校准无法将形状 %1 与形状 %2 相乘。</translation>
    </message>
    <message>
        <source>%1 %2</source>
        <translation>%1 %2</translation>
    </message>
    <message>
        <source>The tensors are empty.</source>
        <translation>张量为空。</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>The matrix transform file names the tensor %1, which this dump did not save.</source>
        <translation>校准文件提到了张量 %1，但该 dump 没有保存它。</translation>
    </message>
    <message>
        <source>The shapes differ: %1 against %2.</source>
        <translation>形状不同：%1 对 %2。</translation>
    </message>
    <message>
        <source>Transformed: with target T and bench B, %1 is compared with %2.</source>
        <translation>已校准：设待测为 T、标杆为 B，比对的是 %1 与 %2。</translation>
    </message>
    <message>
        <source>%1 differs in the last bits for identical inputs, consistent with a different summation order.</source>
        <translation>%1 在输入完全相同时末位不同，符合求和顺序不同的特征。</translation>
    </message>
    <message>
        <source>Enable deterministic collectives, or use the rule set &quot;rounding&quot;.</source>
        <translation>请开启确定性集合通信，或使用“rounding”规则判定。</translation>
    </message>
    <message>
        <source>%1 produces a wrong result: the inputs of the compared ranks do not explain it.</source>
        <translation>%1 本身出错：已比对的各 rank 的输入无法解释其结果。</translation>
    </message>
    <message>
        <source>Check the call&apos;s group, reduce operation and dtype, and that it has finished before its buffers are used again.</source>
        <translation>请检查该调用的通信组、归约操作和数据类型，并确认缓冲区被再次使用前调用已完成。</translation>
    </message>
    <message>
        <source>The first bitwise difference is in %1, from identical inputs on every rank. Its size, %2, is consistent with a different summation order; later differences inherit it.</source>
        <translation>第一处按位差异在 %1，各 rank 的输入完全相同。其大小 %2 符合求和顺序不同的情况；后续差异由此继承。</translation>
    </message>
    <message>
        <source>Rounding on another rank or in an earlier step explains this.</source>
        <translation>其他 rank 或更早 step 上的舍入可以解释这一点。</translation>
    </message>
    <message>
        <source>The error comes from %1 in %2.</source>
        <translation>误差来自 %2 的 %1。</translation>
    </message>
    <message>
        <source>Error is inherited from %1: %2</source>
        <translation>误差继承自 %1：%2</translation>
    </message>
    <message>
        <source>Every difference is within rounding tolerance.</source>
        <translation>所有差异都在舍入可解释的范围内。</translation>
    </message>
    <message>
        <source>Every finding is suppressed.</source>
        <translation>所有发现都已抑制。</translation>
    </message>
    <message>
        <source>In %1: %2</source>
        <translation>在 %1：%2</translation>
    </message>
    <message>
        <source>Nothing was compared.</source>
        <translation>没有比对任何内容。</translation>
    </message>
    <message>
        <source>Compare the optimizers: learning rate, its schedule, weight decay and how gradients are averaged and clipped.</source>
        <translation>请比较优化器：学习率及其调度、权重衰减，以及梯度的平均和裁剪方式。</translation>
    </message>
    <message>
        <source>The weight %1 changed since the previous step by more than training explains.</source>
        <translation>权重 %1 自上一个 step 以来的变化超出了训练可解释的范围。</translation>
    </message>
    <message>
        <source>Look for code that writes to this weight between the steps.</source>
        <translation>请查找在两个 step 之间写入该权重的代码。</translation>
    </message>
    <message>
        <source>step %1, rank %2</source>
        <translation>step %1，rank %2</translation>
    </message>
    <message>
        <source>step %1</source>
        <translation>step %1</translation>
    </message>
    <message>
        <source>rank %1</source>
        <translation>rank %1</translation>
    </message>
    <message>
        <source>The optimizer and gradient clipping are not compared when ranks are merged. The next step&apos;s weights show their result.</source>
        <translation>合并 rank 时不比对优化器和梯度裁剪。下一个 step 的权重会反映它们的结果。</translation>
    </message>
    <message>
        <source>Merged from several ranks: the statistics are estimates.</source>
        <translation>由多个 rank 合并而成：统计量为估计值。</translation>
    </message>
    <message>
        <source>The replicas&apos; statistics have a relative difference of %1.</source>
        <translation>各副本的统计量相差其大小的 %1。</translation>
    </message>
    <message>
        <source>On the bench, these ranks hold the same weight.</source>
        <translation>在标杆侧，这些 rank 的该权重相同。</translation>
    </message>
    <message>
        <source>In the previous step, all their weights were equal.</source>
        <translation>在上一个 step，它们的所有权重都相同。</translation>
    </message>
    <message>
        <source>Weights whose replicas disagree in this step: %1.</source>
        <translation>本 step 中副本不一致的权重：%1 个。</translation>
    </message>
    <message>
        <source>Check that the weight is broadcast at the start and that its gradient is reduced over all its replicas.</source>
        <translation>请检查该权重是否在开始时广播，其梯度是否在所有副本间归约。</translation>
    </message>
    <message>
        <source>Check that every rank makes its collective calls in the same order, and that nothing writes to the buffer while the call runs.</source>
        <translation>请检查每个 rank 是否按相同顺序发起集合通信，以及调用期间是否有代码写入缓冲区。</translation>
    </message>
    <message>
        <source>No divergence was found, but part of the dumps could not be read.</source>
        <translation>未发现偏差，但部分 dump 无法读取。</translation>
    </message>
    <message>
        <source>A structure dump holds no values. Dump with the task &quot;statistics&quot; to compare numbers.</source>
        <translation>结构 dump 不含数值。请用“statistics”任务 dump 以比对数值。</translation>
    </message>
    <message>
        <source>The target&apos;s dump holds no tensors.</source>
        <translation>待测侧的 dump 不含张量。</translation>
    </message>
    <message>
        <source>No compared value violates a rule.</source>
        <translation>已比对的内容均未违反规则。</translation>
    </message>
    <message>
        <source>Only statistics could be compared: %1</source>
        <translation>只能比对统计量：%1</translation>
    </message>
    <message>
        <source>Another row compares this value.</source>
        <translation>该值在另一行中比对。</translation>
    </message>
    <message>
        <source>The dumps hold neither elements nor statistics of this tensor.</source>
        <translation>dump 中既没有该张量的元素，也没有其统计量。</translation>
    </message>
    <message>
        <source>The shapes differ only by size-1 or merged dimensions.</source>
        <translation>形状只在大小为 1 的维度或合并的维度上不同。</translation>
    </message>
    <message>
        <source>%1: %2, against %3 in the input.</source>
        <translation>%1：%2，输入中为 %3。</translation>
    </message>
    <message>
        <source>%1: %2.</source>
        <translation>%1：%2。</translation>
    </message>
    <message>
        <source>%1 is the first value that holds it.</source>
        <translation>%1 是第一个含有它的值。</translation>
    </message>
    <message>
        <source>%1: the relative error is %2.</source>
        <translation>%1：相对误差为 %2。</translation>
    </message>
    <message>
        <source>At %1: %2</source>
        <translation>在 %1：%2</translation>
    </message>
    <message>
        <source>Later nodes that violate the same rule: %1.</source>
        <translation>之后违反同一规则的节点：%1 个。</translation>
    </message>
    <message>
        <source>This operator may be nondeterministic. Enable deterministic mode with seed_all(mode=True) and dump again.</source>
        <translation>该算子可能具有不确定性。请用 seed_all(mode=True) 开启确定性模式后重新 dump。</translation>
    </message>
    <message>
        <source>Inspect the forward implementation of this operator.</source>
        <translation>请检查该算子的前向实现。</translation>
    </message>
    <message>
        <source>Inspect the backward implementation of this operator.</source>
        <translation>请检查该算子的反向实现。</translation>
    </message>
    <message>
        <source>Check whether the results of the forward pass already differ.</source>
        <translation>请查看前向的结果是否已经不同。</translation>
    </message>
    <message>
        <source>Try the batch normalisation with training=False or affine=False, or in deterministic mode.</source>
        <translation>请尝试以 training=False、affine=False 或确定性模式运行批归一化。</translation>
    </message>
    <message>
        <source>Trace where this input comes from. Suspect an in-place overwrite or corrupted memory.</source>
        <translation>请追溯该输入的来源。可能是原地覆盖或内存损坏。</translation>
    </message>
    <message>
        <source>The advisor suspects %1, the first value that fails the accuracy check.</source>
        <translation>专家建议怀疑 %1，它是第一个未通过精度检查的值。</translation>
    </message>
    <message>
        <source>It is on line %1 of the table, counting from 0.</source>
        <translation>它位于表格第 %1 行（从 0 起计）。</translation>
    </message>
    <message>
        <source>Rows whose shapes differ: %1.</source>
        <translation>形状不同的行：%1 行。</translation>
    </message>
    <message>
        <source>The values differ, but no classic rule applies to them.</source>
        <translation>值不同，但没有适用的经典规则。</translation>
    </message>
    <message>
        <source>msprobe&apos;s rules exempt this value.</source>
        <translation>msprobe 的规则豁免了该值。</translation>
    </message>
    <message>
        <source>Every tensor has a cosine of at least 0.99. If the model&apos;s results are still wrong, check how its outputs are post-processed.</source>
        <translation>所有张量的余弦相似度都不低于 0.99。如果模型结果仍然有误，请检查输出的后处理。</translation>
    </message>
    <message>
        <source>The cosine is below 0.99.</source>
        <translation>余弦相似度低于 0.99。</translation>
    </message>
    <message>
        <source>The file gives no cosine for this tensor.</source>
        <translation>文件中没有该张量的余弦相似度。</translation>
    </message>
    <message>
        <source>Overflows float16.</source>
        <translation>超出 float16 范围。</translation>
    </message>
    <message>
        <source>Its Index in the file is %1.</source>
        <translation>它在文件中的 Index 为 %1。</translation>
    </message>
    <message>
        <source>%1 is the first operator to overflow float16.</source>
        <translation>%1 是第一个发生 float16 溢出的算子。</translation>
    </message>
    <message>
        <source>Keep this operator in float32 when converting the model, and compare again.</source>
        <translation>转换模型时请将该算子保持为 float32，然后重新比对。</translation>
    </message>
    <message>
        <source>The two runs were given different data at %1: the cosine is %2.</source>
        <translation>两次运行在 %1 处的输入数据不同：余弦相似度为 %2。</translation>
    </message>
    <message>
        <source>Feed both runs the same data, and check how it is preprocessed.</source>
        <translation>请为两次运行提供相同的数据，并检查其预处理。</translation>
    </message>
    <message>
        <source>The last tensor agrees, although the cosine at %1 is only %2. Fusion or another optimisation is the likely cause.</source>
        <translation>最后一个张量一致，尽管 %1 处的余弦相似度只有 %2。原因很可能是融合或其他优化。</translation>
    </message>
    <message>
        <source>Accuracy first drops at %1, with a cosine of %2, and does not recover.</source>
        <translation>精度最先在 %1 处下降（余弦相似度 %2），且到最后仍未恢复。</translation>
    </message>
    <message>
        <source>The last tensor, at %1, has a cosine of %2.</source>
        <translation>位于 %1 的最后一个张量，余弦相似度为 %2。</translation>
    </message>
    <message>
        <source>If the model is quantised, calibrate it again. Otherwise inspect this operator.</source>
        <translation>如果是量化模型，请重新校准；否则请检查该算子。</translation>
    </message>
    <message>
        <source>Compare the call in the source of both sides.</source>
        <translation>请比较两侧源码中的该调用。</translation>
    </message>
    <message>
        <source>Run this operator alone on both devices with the same inputs.</source>
        <translation>请在两种设备上用相同的输入单独运行该算子。</translation>
    </message>
    <message>
        <source>Inspect the earlier nodes, or use the rule set &quot;rounding&quot; to find the origin.</source>
        <translation>请查看之前的节点，或用“rounding”规则集查找源头。</translation>
    </message>
    <message>
        <source>A non-tensor value differs.</source>
        <translation>某个非张量的值不同。</translation>
    </message>
    <message>
        <source>The shapes differ.</source>
        <translation>形状不同。</translation>
    </message>
    <message>
        <source>The dtypes differ.</source>
        <translation>数据类型不同。</translation>
    </message>
    <message>
        <source>There is unexpected NaN or infinity.</source>
        <translation>出现了意外的 NaN 或无穷。</translation>
    </message>
    <message>
        <source>Check this node&apos;s inputs for very large values, zeros and uninitialised memory.</source>
        <translation>请检查该节点的输入中是否有极大值、零或未初始化的内存。</translation>
    </message>
    <message>
        <source>The largest error exceeds 1e10.</source>
        <translation>最大误差超过 1e10。</translation>
    </message>
    <message>
        <source>The One Thousandth Err Ratio falls from above 0.9 in the input to below 0.6 in the output.</source>
        <translation>One Thousandth Err Ratio 从输入的 0.9 以上降到输出的 0.6 以下。</translation>
    </message>
    <message>
        <source>The NormRelativeErr rises from below 10% in the input to above 50% in the output.</source>
        <translation>NormRelativeErr 从输入的 10% 以下升到输出的 50% 以上。</translation>
    </message>
    <message>
        <source>The error of the maximum, minimum or mean rises from below 10% in the input to above 50% in the output.</source>
        <translation>最大值、最小值或均值的误差从输入的 10% 以下升到输出的 50% 以上。</translation>
    </message>
    <message>
        <source>The output&apos;s MaxRelativeErr exceeds 50%.</source>
        <translation>输出的 MaxRelativeErr 超过 50%。</translation>
    </message>
    <message>
        <source>requires_grad differs.</source>
        <translation>只有一侧需要梯度。</translation>
    </message>
    <message>
        <source>The checksums differ.</source>
        <translation>校验和不同。</translation>
    </message>
    <message>
        <source>Dump this node with the task &quot;tensor&quot; to measure the difference.</source>
        <translation>请用“tensor”任务 dump 该节点，以查看差异的大小。</translation>
    </message>
    <message>
        <source>The Cosine falls by more than 0.1 from input to output.</source>
        <translation>Cosine 从输入到输出下降超过 0.1。</translation>
    </message>
    <message>
        <source>The One Thousandth Err Ratio falls by more than 0.1 from input to output.</source>
        <translation>One Thousandth Err Ratio 从输入到输出下降超过 0.1。</translation>
    </message>
    <message>
        <source>The NormRelativeErr grows more than tenfold from input to output.</source>
        <translation>NormRelativeErr 从输入到输出增大十倍以上。</translation>
    </message>
    <message>
        <source>The MaxRelativeErr rises from below 1% in the input to above 10% in the output.</source>
        <translation>MaxRelativeErr 从输入的 1% 以下升到输出的 10% 以上。</translation>
    </message>
    <message>
        <source>The largest error grows by an order of magnitude from input to output.</source>
        <translation>最大误差从输入到输出增大一个数量级。</translation>
    </message>
    <message>
        <source>The difference exceeds the threshold, regardless of the node&apos;s inputs.</source>
        <translation>无论节点的输入如何，两侧都相差很大。</translation>
    </message>
    <message>
        <source>The accuracy check fails.</source>
        <translation>精度未达标。</translation>
    </message>
    <message>
        <source>the weight %1</source>
        <translation>权重 %1</translation>
    </message>
    <message>
        <source>the activation %1</source>
        <translation>激活值 %1</translation>
    </message>
    <message>
        <source>the gradient at %1</source>
        <translation>%1 处的梯度</translation>
    </message>
    <message>
        <source>the unreduced gradient of %1</source>
        <translation>%1 归约前的梯度</translation>
    </message>
    <message>
        <source>the communicated tensor %1</source>
        <translation>通信张量 %1</translation>
    </message>
    <message>
        <source>the gradient of %1</source>
        <translation>%1 的梯度</translation>
    </message>
    <message>
        <source>the optimizer&apos;s %1 of %2</source>
        <translation>%2 的优化器状态 %1</translation>
    </message>
    <message>
        <source>the updated weight %1</source>
        <translation>更新后的权重 %1</translation>
    </message>
    <message>
        <source>no record</source>
        <translation>无记录</translation>
    </message>
    <message>
        <source>norm %1</source>
        <translation>范数 %1</translation>
    </message>
    <message>
        <source>peak %1</source>
        <translation>峰值 %1</translation>
    </message>
    <message>
        <source>values from %1 to %2</source>
        <translation>取值从 %1 到 %2</translation>
    </message>
    <message>
        <source>norm %1, %2</source>
        <translation>范数 %1，%2</translation>
    </message>
    <message>
        <source>Check the optimizer: learning rate, its schedule, weight decay, gradient clipping, and what a checkpoint restored.</source>
        <translation>请检查优化器：学习率及其调度、权重衰减、梯度裁剪，以及从检查点恢复的内容。</translation>
    </message>
    <message>
        <source>Lower the learning rate or clip the gradients, and check this layer&apos;s normalisation.</source>
        <translation>请降低学习率或裁剪梯度，并检查该层的归一化。</translation>
    </message>
    <message>
        <source>Dump step %1 with msprobe&apos;s task &quot;statistics&quot; and open that dump to find the operator.</source>
        <translation>请用 msprobe 的“statistics”任务 dump step %1，并打开该 dump 以定位算子。</translation>
    </message>
    <message>
        <source>At step %1, %2 is the first to hold NaN or Inf.</source>
        <translation>在 step %1，%2 最先出现 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>At step %1, %2 holds NaN or Inf in the bench, but not in the target.</source>
        <translation>在 step %1，%2 在标杆侧含有 NaN 或 Inf，待测侧则没有。</translation>
    </message>
    <message>
        <source>At step %1, %2 spikes to %3 times its recent maximum.</source>
        <translation>在 step %1，%2 突增至近期最大值的 %3 倍。</translation>
    </message>
    <message>
        <source>By step %1, %2 has grown to %3 times its maximum in the first half of the run so far.</source>
        <translation>到 step %1，%2 已增至此前前半段最大值的 %3 倍。</translation>
    </message>
    <message>
        <source>From about step %1, %2 differs from the bench&apos;s by %3%.</source>
        <translation>约从 step %1 起，%2 与标杆侧持续相差 %3%。</translation>
    </message>
    <message>
        <source>At step %1, %2 is the first to differ from the bench&apos;s.</source>
        <translation>在 step %1，%2 最先与标杆侧不同。</translation>
    </message>
    <message>
        <source>Divergence starts at step %1, where %2 differs from the bench&apos;s by %3%.</source>
        <translation>两次运行在 step %1 分叉，此时 %2 与标杆侧相差 %3%。</translation>
    </message>
    <message>
        <source>Holds NaN or Inf at step %1.</source>
        <translation>在 step %1 含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>The bench holds NaN or Inf at step %1.</source>
        <translation>标杆侧在 step %1 含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>Spikes at step %1.</source>
        <translation>在 step %1 突增。</translation>
    </message>
    <message>
        <source>Grows without bound by step %1.</source>
        <translation>到 step %1 持续增大。</translation>
    </message>
    <message>
        <source>Has drifted from the bench by step %1.</source>
        <translation>到 step %1 已偏离标杆侧。</translation>
    </message>
    <message>
        <source>Diverges from the bench at step %1.</source>
        <translation>在 step %1 与标杆侧分叉。</translation>
    </message>
    <message>
        <source>In the target: %1.</source>
        <translation>待测侧：%1。</translation>
    </message>
    <message>
        <source>In the bench: %1.</source>
        <translation>标杆侧：%1。</translation>
    </message>
    <message>
        <source>Its last finite size was %1.</source>
        <translation>其最后一个有限的大小为 %1。</translation>
    </message>
    <message>
        <source>Before, its size was at most %1.</source>
        <translation>此前其大小最多为 %1。</translation>
    </message>
    <message>
        <source>Rounding, as training had amplified it by then, explains up to %1%.</source>
        <translation>经训练放大后的舍入最多可解释 %1%。</translation>
    </message>
    <message>
        <source>The difference grew slowly, so its cause is in earlier steps and may be in another layer.</source>
        <translation>差距是缓慢增大的，因此原因在更早的 step，也可能在其他层。</translation>
    </message>
    <message>
        <source>From step %1 on, training has amplified rounding error so much that only large faults are detectable.</source>
        <translation>从 step %1 起，训练已将舍入大幅放大，只有严重的故障才会显现。</translation>
    </message>
    <message>
        <source>msprobe has no thresholds for monitors, so the rule set &quot;rounding&quot; was used.</source>
        <translation>msprobe 没有针对监控数据的阈值，因此使用了“rounding”规则判定。</translation>
    </message>
    <message>
        <source>Further spikes, marked on their rows: %1.</source>
        <translation>其余突增已在各自的行上标出：%1 处。</translation>
    </message>
    <message>
        <source>Gradients overflow and recover, first at step %1, as they do under float16 loss scaling.</source>
        <translation>梯度溢出后又恢复，第一次在 step %1，符合 float16 损失缩放的特征。</translation>
    </message>
    <message>
        <source>No tensor has a norm, a maximum or a minimum on both sides.</source>
        <translation>没有张量在两侧同时具有范数、最大值或最小值。</translation>
    </message>
    <message>
        <source>Both runs spike or grow alike, first at step %1.</source>
        <translation>两次运行以相同方式突增或增大，第一次在 step %1。</translation>
    </message>
    <message>
        <source>No step has comparable numbers on both sides.</source>
        <translation>没有任何 step 在两侧都有可比对的数值。</translation>
    </message>
    <message>
        <source>Cannot write the file: the path is a directory or a device.</source>
        <translation>无法写入，因为它是目录或设备。</translation>
    </message>
    <message>
        <source>Cannot write the file: %1.</source>
        <translation>无法写入：%1。</translation>
    </message>
    <message>
        <source>Cannot save the comparison: %1.</source>
        <translation>无法保存比对结果：%1。</translation>
    </message>
    <message>
        <source>Execution order</source>
        <translation>执行顺序</translation>
    </message>
    <message>
        <source>Relative error of each node&apos;s outputs</source>
        <translation>各节点输出的相对误差</translation>
    </message>
    <message>
        <source>The shaded band is the rounding tolerance.</source>
        <translation>阴影带是舍入可解释的范围。</translation>
    </message>
    <message>
        <source>Not listed here: %1 more.</source>
        <translation>另有 %1 项未在此列出。</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Coverage</source>
        <translation>覆盖范围</translation>
    </message>
    <message>
        <source>Nodes</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>Inputs and outputs</source>
        <translation>输入和输出</translation>
    </message>
    <message>
        <source>%1 (confidence %2%)</source>
        <translation>%1（置信度 %2%）</translation>
    </message>
    <message>
        <source>Both sources</source>
        <translation>两侧源码</translation>
    </message>
    <message>
        <source>Target source</source>
        <translation>待测侧源码</translation>
    </message>
    <message>
        <source>Bench source</source>
        <translation>标杆侧源码</translation>
    </message>
    <message>
        <source>Node</source>
        <translation>节点</translation>
    </message>
    <message>
        <source>Pairing</source>
        <translation>正在配对</translation>
    </message>
    <message>
        <source>Evidence</source>
        <translation>证据</translation>
    </message>
    <message>
        <source>Next step</source>
        <translation>建议</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>发现</translation>
    </message>
    <message>
        <source>The top of the tree</source>
        <translation>树的顶层</translation>
    </message>
    <message>
        <source>Around the findings</source>
        <translation>发现附近的节点</translation>
    </message>
    <message>
        <source>Problems and notes</source>
        <translation>问题和提示</translation>
    </message>
    <message>
        <source>Status</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Worst inside</source>
        <translation>内部最严重状态</translation>
    </message>
    <message>
        <source>Relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>Name in the dump</source>
        <translation>dump 中的名称</translation>
    </message>
    <message>
        <source>… %1 more</source>
        <translation>… 另有 %1 项</translation>
    </message>
    <message>
        <source>A region can be chosen only in a dump of level L0, L1 or mix.</source>
        <translation>只有 L0、L1 或 mix 级别的 dump 才能选择区域。</translation>
    </message>
    <message>
        <source>Only a PyTorch operator that the target called in one process can be replayed.</source>
        <translation>只能重放待测侧在单个进程中调用的 PyTorch 算子。</translation>
    </message>
    <message>
        <source>The inputs of this call were not saved. Dump its region with the task &quot;tensor&quot; first.</source>
        <translation>没有保存该调用的输入。请先用“tensor”任务 dump 其所在区域。</translation>
    </message>
    <message>
        <source>Unknown metric &quot;%1&quot;. Available metrics: %2.</source>
        <translation>这些 dump 没有指标“%1”。可用的有：%2。</translation>
    </message>
    <message>
        <source>No row&apos;s name contains an entry of &quot;api&quot;.</source>
        <translation>没有任何行的名称包含“api”中的条目。</translation>
    </message>
    <message>
        <source>The inputs could not be checked.</source>
        <translation>无法检查输入。</translation>
    </message>
    <message>
        <source>The inputs agree.</source>
        <translation>输入一致。</translation>
    </message>
    <message>
        <source>The inputs differ.</source>
        <translation>输入不同。</translation>
    </message>
    <message>
        <source>The weights could not be checked.</source>
        <translation>无法检查权重。</translation>
    </message>
    <message>
        <source>The weights agree.</source>
        <translation>权重一致。</translation>
    </message>
    <message>
        <source>The weights differ.</source>
        <translation>权重不同。</translation>
    </message>
    <message>
        <source>%1 (suppressed)</source>
        <translation>%1（已抑制）</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>提示</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>误差</translation>
    </message>
    <message>
        <source>%1. %2: %3</source>
        <translation>%1. %2：%3</translation>
    </message>
    <message>
        <source>Node:   %1</source>
        <translation>节点：  %1</translation>
    </message>
    <message>
        <source>Node:   %1 (%2)</source>
        <translation>节点：  %1（%2）</translation>
    </message>
    <message>
        <source>Target: %1</source>
        <translation>待测：%1</translation>
    </message>
    <message>
        <source>Bench:  %1</source>
        <translation>标杆：  %1</translation>
    </message>
    <message>
        <source>Try:    %1</source>
        <translation>建议：  %1</translation>
    </message>
    <message>
        <source>Further notes: %1. --json lists all.</source>
        <translation>其余提示：%1 条。--json 会列出全部。</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>种类</translation>
    </message>
    <message>
        <source>Summary</source>
        <translation>现象</translation>
    </message>
    <message>
        <source>Cannot write the file: the temporary directory is full.</source>
        <translation>无法写入：临时文件目录已满。</translation>
    </message>
    <message>
        <source>A worksheet would exceed 4 GiB. Export CSV instead.</source>
        <translation>工作表将超过 4 GiB，请改为导出 CSV。</translation>
    </message>
    <message>
        <source>Invalid worksheet name &quot;%1&quot;.</source>
        <translation>工作表不能命名为“%1”。</translation>
    </message>
    <message>
        <source>The file has format &quot;%1&quot;, and this version of Driftscope reads format %2.</source>
        <translation>文件的格式为“%1”，而此版本的 Driftscope 读取格式 %2。</translation>
    </message>
    <message>
        <source>The file has no list under &quot;%1&quot;.</source>
        <translation>文件的“%1”下没有列表。</translation>
    </message>
    <message>
        <source>Row %1 is longer than the limit of %2 MiB. A quotation mark may be missing.</source>
        <translation>第 %1 行超过 %2 MiB 的上限，可能缺少引号。</translation>
    </message>
    <message>
        <source>The file is not UTF-8 text. Save it as &quot;CSV UTF-8&quot;.</source>
        <translation>文件不是 UTF-8 文本。请另存为“CSV UTF-8”。</translation>
    </message>
    <message>
        <source>The file has no header with the column &quot;%1&quot;.</source>
        <translation>文件没有包含“%1”列的表头。</translation>
    </message>
    <message>
        <source>&quot;%1&quot; is not a number. Expected a decimal number, such as -1234.5.</source>
        <translation>“%1”不是数字。请使用普通写法，例如 -1234.5。</translation>
    </message>
    <message>
        <source>Row %1: %2</source>
        <translation>第 %1 行：%2</translation>
    </message>
    <message>
        <source>Cannot read the directory: %1.</source>
        <translation>无法读取目录：%1。</translation>
    </message>
    <message>
        <source>The dump.json beside this file was read instead. To compare this file, specify its path.</source>
        <translation>已改为读取该文件旁的 dump.json。若要比对该文件，请给出它自己的路径。</translation>
    </message>
    <message>
        <source>The directory has no dump.json, so it was skipped.</source>
        <translation>目录中没有 dump.json，已忽略。</translation>
    </message>
    <message>
        <source>No such file or directory.</source>
        <translation>没有该文件或目录。</translation>
    </message>
    <message>
        <source>This is not a comparison saved by Driftscope.</source>
        <translation>这不是 Driftscope 保存的比对结果。</translation>
    </message>
    <message>
        <source>This saved comparison is corrupt or truncated. Copy or create it again.</source>
        <translation>该比对结果已损坏或不完整。请重新复制或生成。</translation>
    </message>
    <message>
        <source>This comparison was saved by a newer Driftscope. Update to open it.</source>
        <translation>该比对结果由更新版本的 Driftscope 保存。请升级后打开。</translation>
    </message>
    <message>
        <source>This comparison was saved by a newer Driftscope, in format version %1. This one reads up to version %2.</source>
        <translation>该比对结果由更新版本的 Driftscope 保存，格式版本为 %1。当前版本最高读取版本 %2。</translation>
    </message>
    <message>
        <source>Records that repeat an earlier name were kept as separate calls: %1, starting with %2.</source>
        <translation>与之前重名的记录已作为独立调用保留：%1 条，第一条是 %2。</translation>
    </message>
    <message>
        <source>Calls that construct.json does not list were placed by name and order: %1.</source>
        <translation>construct.json 未列出的调用已按名称和顺序放置：%1 个。</translation>
    </message>
    <message>
        <source>Parent cycles in construct.json were removed: %1.</source>
        <translation>已断开 construct.json 中父节点构成的环：%1 个。</translation>
    </message>
    <message>
        <source>This is not a regular file.</source>
        <translation>这不是普通文件。</translation>
    </message>
    <message>
        <source>The file is missing, so the hierarchy is inferred from names and order.</source>
        <translation>缺少该文件，层级结构根据名称和顺序推断。</translation>
    </message>
    <message>
        <source>The file is missing, so there are no source lines.</source>
        <translation>缺少该文件，因此没有源码行。</translation>
    </message>
    <message>
        <source>The dump holds no records, because no call overflowed.</source>
        <translation>dump 中没有记录，因为没有调用发生溢出。</translation>
    </message>
    <message>
        <source>The dump holds no records.</source>
        <translation>dump 中没有记录。</translation>
    </message>
    <message>
        <source>The file is empty. The run or the copy was probably interrupted.</source>
        <translation>文件为空。运行或复制可能被中断了。</translation>
    </message>
    <message>
        <source>File is truncated at byte %1. The complete entries before that offset were read.</source>
        <translation>文件在第 %1 字节处中断。已读取此前完整的条目。</translation>
    </message>
    <message>
        <source>Entries that are not valid JSON were skipped: %1.</source>
        <translation>已忽略不是有效 JSON 的条目：%1 个。</translation>
    </message>
    <message>
        <source>The file is larger than the limit of %1 GiB.</source>
        <translation>文件超过 %1 GiB 的上限。</translation>
    </message>
    <message>
        <source>This is not an msprobe dump: it has no &quot;data&quot; object.</source>
        <translation>这不是 msprobe 的 dump：其中没有“data”对象。</translation>
    </message>
    <message>
        <source>The file is not a JSON object in UTF-8, as msprobe writes it.</source>
        <translation>文件不是 msprobe 所写的那种 UTF-8 编码的 JSON 对象。</translation>
    </message>
    <message>
        <source>The entry after byte %1 is larger than the limit of %2 MiB.</source>
        <translation>第 %1 字节之后的条目超过 %2 MiB 的上限。</translation>
    </message>
    <message>
        <source>The text around the records is truncated or is not valid JSON.</source>
        <translation>记录前后的文本不完整或不是有效的 JSON。</translation>
    </message>
    <message>
        <source>Tensors whose data_name is a path and not a file name were not read: %1.</source>
        <translation>data_name 是路径而非文件名的张量未被读取：%1 个。</translation>
    </message>
    <message>
        <source>The records were sorted by name, which loses the order of execution, so findings may name the wrong call. Use the file as msprobe wrote it.</source>
        <translation>记录被按名称排序，丢失了执行顺序，发现可能指向错误的调用。请使用 msprobe 写出的原始文件。</translation>
    </message>
    <message>
        <source>A value is nested deeper than the limit of %1 levels.</source>
        <translation>某个值的嵌套超过 %1 层的上限。</translation>
    </message>
    <message>
        <source>An argument&apos;s name is longer than the limit of %1 bytes.</source>
        <translation>某个参数的名称超过 %1 字节的上限。</translation>
    </message>
    <message>
        <source>A tensor has more than the limit of %1 dimensions.</source>
        <translation>某个张量的维数超过 %1 的上限。</translation>
    </message>
    <message>
        <source>&quot;%1&quot; is neither &quot;input&quot; nor &quot;output&quot;.</source>
        <translation>“%1”既不是“input”也不是“output”。</translation>
    </message>
    <message>
        <source>Truncated rows were skipped: %1.</source>
        <translation>已忽略不完整的行：%1 行。</translation>
    </message>
    <message>
        <source>Tensor files that name no operator, and are not in mapping.csv, were skipped: %1.</source>
        <translation>已忽略名称中没有算子且不在 mapping.csv 中的张量文件：%1 个。</translation>
    </message>
    <message>
        <source>Tensor files that are corrupt or not in NumPy&apos;s format cannot be compared: %1.</source>
        <translation>已损坏或不是 NumPy 格式的张量文件无法比对：%1 个。</translation>
    </message>
    <message>
        <source>The step has more than the limit of %1 graphs.</source>
        <translation>该 step 的图数量超过 %1 的上限。</translation>
    </message>
    <message>
        <source>The training backend must be fsdp or megatron, not &quot;%1&quot;.</source>
        <translation>训练后端必须是 fsdp 或 megatron，不能是“%1”。</translation>
    </message>
    <message>
        <source>Expected &quot;target name: bench name&quot;, with a space after the colon.</source>
        <translation>应为“待测名称: 标杆名称”，冒号后需有空格。</translation>
    </message>
    <message>
        <source>A layer mapping lists class names, each followed by a colon.</source>
        <translation>layer 映射应列出类名，每个类名后跟冒号。</translation>
    </message>
    <message>
        <source>Expected indented &quot;target name: bench name&quot; lines under the class %1.</source>
        <translation>类 %1 之下应为缩进的“待测名称: 标杆名称”行。</translation>
    </message>
    <message>
        <source>Each entry of an API mapping requires ms_api and pt_api.</source>
        <translation>API 映射的每个条目都需要 ms_api 和 pt_api。</translation>
    </message>
    <message>
        <source>These pairs were saved by a newer Driftscope.</source>
        <translation>这些配对由更新版本的 Driftscope 保存。</translation>
    </message>
    <message>
        <source>A pair requires a target, a bench or both.</source>
        <translation>配对需要 target、bench 或两者。</translation>
    </message>
    <message>
        <source>Unknown key &quot;%1&quot;.</source>
        <translation>此处不识别键“%1”。</translation>
    </message>
    <message>
        <source>Expected true or false here.</source>
        <translation>此处应为 true 或 false。</translation>
    </message>
    <message>
        <source>ms_%1 and pt_%1 must list the same number of items.</source>
        <translation>ms_%1 和 pt_%1 必须列出相同数量的项。</translation>
    </message>
    <message>
        <source>Invalid YAML.</source>
        <translation>这不是有效的 YAML。</translation>
    </message>
    <message>
        <source>An alias refers to the value that contains it.</source>
        <translation>某个别名引用了包含它的值。</translation>
    </message>
    <message>
        <source>Values nest more than %1 levels deep.</source>
        <translation>值的嵌套超过 %1 层。</translation>
    </message>
    <message>
        <source>Aliases repeat more than %1 MiB.</source>
        <translation>别名展开后超过 %1 MiB。</translation>
    </message>
    <message>
        <source>A name is missing before the colon.</source>
        <translation>冒号前缺少名称。</translation>
    </message>
    <message>
        <source>Write one &quot;- name&quot; a line, in quotes if it has a colon.</source>
        <translation>请每行写一个“- 名称”，含冒号时加引号。</translation>
    </message>
    <message>
        <source>Line %1: %2</source>
        <translation>第 %1 行：%2</translation>
    </message>
    <message>
        <source>Invalid YAML (%1). Check the colons, and indent with spaces.</source>
        <translation>这不是有效的 YAML（%1）。请检查冒号，并用空格缩进。</translation>
    </message>
    <message>
        <source>This is a directory, not a YAML file.</source>
        <translation>这是目录，不是 YAML 文件。</translation>
    </message>
    <message>
        <source>Cannot read the file: %1</source>
        <translation>无法读取文件：%1</translation>
    </message>
    <message>
        <source>A YAML file may hold at most %1 MiB.</source>
        <translation>YAML 文件最大为 %1 MiB。</translation>
    </message>
    <message>
        <source>%1 tensors by %2 steps exceed the limit of %3 cells, at least 1% of them filled.</source>
        <translation>%1 个张量乘 %2 个 step 超出了上限：最多 %3 个单元格，且至少 1% 有值。</translation>
    </message>
    <message>
        <source>The files of &quot;%1&quot; hold no tensor statistics, and were skipped.</source>
        <translation>“%1”的文件不含张量统计量，已忽略。</translation>
    </message>
    <message>
        <source>From step %1 on, a later run beside this directory was read instead. To open this run, specify its path.</source>
        <translation>从 step %1 起，改为读取该目录旁更晚的一次运行。若要查看这次运行，请给出它自己的路径。</translation>
    </message>
    <message>
        <source>Further files with problems: %1.</source>
        <translation>其余有问题的文件：%1 个。</translation>
    </message>
    <message>
        <source>The monitor recorded none of the selected steps.</source>
        <translation>监控没有记录任何选定的 step。</translation>
    </message>
    <message>
        <source>The header has none of the columns norm, max, min, mean, zeros and nans.</source>
        <translation>表头中没有 norm、max、min、mean、zeros、nans 中的任何一列。</translation>
    </message>
    <message>
        <source>Unknown scope &quot;%1&quot;.</source>
        <translation>不识别 scope“%1”。</translation>
    </message>
    <message>
        <source>The header has neither &quot;CosineSimilarity&quot; nor &quot;OverFlow&quot;.</source>
        <translation>表头中既没有“CosineSimilarity”也没有“OverFlow”。</translation>
    </message>
    <message>
        <source>&quot;%1&quot; is neither YES nor NO.</source>
        <translation>“%1”既不是 YES 也不是 NO。</translation>
    </message>
    <message>
        <source>Only the keys &quot;api&quot; and &quot;compare_index&quot; are allowed here.</source>
        <translation>此处只能是“api”和“compare_index”。</translation>
    </message>
    <message>
        <source>Unknown mode &quot;%1&quot; in a matrix transform file.</source>
        <translation>“%1”不是校准文件的模式。</translation>
    </message>
    <message>
        <source>Unknown key &quot;%1&quot; in a matrix transform file.</source>
        <translation>“%1”不是校准文件的键。</translation>
    </message>
    <message>
        <source>Expected a list of tensor file names.</source>
        <translation>此处应为张量文件名的列表。</translation>
    </message>
    <message>
        <source>%1 already has a matrix on this side.</source>
        <translation>%1 在这一侧已有矩阵。</translation>
    </message>
    <message>
        <source>Expected entries of the form &quot;key: value&quot;.</source>
        <translation>此处应为“键: 值”形式的条目。</translation>
    </message>
    <message>
        <source>The tensor&apos;s header is corrupt.</source>
        <translation>文件中对张量的描述已损坏。</translation>
    </message>
    <message>
        <source>Unsupported NumPy element type &quot;%1&quot;.</source>
        <translation>文件元素的 NumPy 类型为“%1”，不是 Driftscope 能读取的数值类型。</translation>
    </message>
    <message>
        <source>The file is empty.</source>
        <translation>文件为空。</translation>
    </message>
    <message>
        <source>The file is a raw pickle, and not in the zip format of PyTorch 1.6 and later.</source>
        <translation>文件是普通的 pickle，不是 PyTorch 1.6 及以后的 zip 格式。</translation>
    </message>
    <message>
        <source>The file is neither a PyTorch tensor nor a NumPy array.</source>
        <translation>文件既不是 PyTorch 张量，也不是 NumPy 数组。</translation>
    </message>
    <message>
        <source>The tensor has more than %1 dimensions.</source>
        <translation>张量的维数超过 %1。</translation>
    </message>
    <message>
        <source>The file is too short for a tensor of shape %1.</source>
        <translation>文件太短，容纳不下形状为 %1 的张量。</translation>
    </message>
    <message>
        <source>The tensor has fewer elements than expected.</source>
        <translation>张量的元素少于预期。</translation>
    </message>
    <message>
        <source>The name does not resolve to a file inside the dump&apos;s tensor directory.</source>
        <translation>该名称没有指向 dump 张量目录内的文件。</translation>
    </message>
    <message>
        <source>The file holds %1, which Driftscope cannot read.</source>
        <translation>文件含有 Driftscope 无法读取的 %1。</translation>
    </message>
    <message>
        <source>The file does not hold a single tensor.</source>
        <translation>文件含有的不是单个张量。</translation>
    </message>
    <message>
        <source>The file lacks its tensor&apos;s elements.</source>
        <translation>文件缺少张量的元素。</translation>
    </message>
    <message>
        <source>The file was compressed after PyTorch wrote it.</source>
        <translation>文件在 PyTorch 写出后又被压缩过。</translation>
    </message>
    <message>
        <source>The file&apos;s zip directory is corrupt.</source>
        <translation>文件的 zip 目录已损坏。</translation>
    </message>
    <message>
        <source>same name and position</source>
        <translation>名称和位置相同</translation>
    </message>
    <message>
        <source>equivalent operator</source>
        <translation>等价算子</translation>
    </message>
    <message>
        <source>same position and shapes</source>
        <translation>位置和形状相同</translation>
    </message>
    <message>
        <source>same weights</source>
        <translation>权重相同</translation>
    </message>
    <message>
        <source>follows its forward call</source>
        <translation>跟随其前向调用</translation>
    </message>
    <message>
        <source>recomputed call</source>
        <translation>重计算的调用</translation>
    </message>
    <message>
        <source>fused projection and its parts</source>
        <translation>融合投影及其各部分</translation>
    </message>
    <message>
        <source>mapping file</source>
        <translation>映射文件</translation>
    </message>
    <message>
        <source>paired manually</source>
        <translation>手动配对</translation>
    </message>
    <message>
        <source>no counterpart</source>
        <translation>没有对应节点</translation>
    </message>
    <message>
        <source>The value&apos;s name in the target</source>
        <translation>该值在待测侧的名称</translation>
    </message>
    <message>
        <source>The value&apos;s name in the bench</source>
        <translation>该值在标杆侧的名称</translation>
    </message>
    <message>
        <source>The target&apos;s element type</source>
        <translation>待测侧的元素类型</translation>
    </message>
    <message>
        <source>The bench&apos;s element type</source>
        <translation>标杆侧的元素类型</translation>
    </message>
    <message>
        <source>The target&apos;s shape</source>
        <translation>待测侧的形状</translation>
    </message>
    <message>
        <source>The bench&apos;s shape</source>
        <translation>标杆侧的形状</translation>
    </message>
    <message>
        <source>requires_grad of the target</source>
        <translation>待测侧是否需要梯度</translation>
    </message>
    <message>
        <source>requires_grad of the bench</source>
        <translation>标杆侧是否需要梯度</translation>
    </message>
    <message>
        <source>Cosine similarity; 1 is best</source>
        <translation>余弦相似度；1 为最佳</translation>
    </message>
    <message>
        <source>Euclidean distance</source>
        <translation>欧氏距离</translation>
    </message>
    <message>
        <source>The largest absolute error of an element</source>
        <translation>元素的最大绝对误差</translation>
    </message>
    <message>
        <source>The largest relative error of an element</source>
        <translation>元素的最大相对误差</translation>
    </message>
    <message>
        <source>The share of elements with a relative error below 0.001; 1 is best</source>
        <translation>相对误差低于 0.001 的元素占比；1 为最佳</translation>
    </message>
    <message>
        <source>The share of elements with a relative error below 0.005; 1 is best</source>
        <translation>相对误差低于 0.005 的元素占比；1 为最佳</translation>
    </message>
    <message>
        <source>The target&apos;s maximum minus the bench&apos;s</source>
        <translation>待测侧最大值减标杆侧最大值</translation>
    </message>
    <message>
        <source>The target&apos;s minimum minus the bench&apos;s</source>
        <translation>待测侧最小值减标杆侧最小值</translation>
    </message>
    <message>
        <source>The target&apos;s mean minus the bench&apos;s</source>
        <translation>待测侧均值减标杆侧均值</translation>
    </message>
    <message>
        <source>The target&apos;s L2 norm minus the bench&apos;s</source>
        <translation>待测侧 L2 范数减标杆侧 L2 范数</translation>
    </message>
    <message>
        <source>The maximum&apos;s relative error</source>
        <translation>最大值的相对误差</translation>
    </message>
    <message>
        <source>The minimum&apos;s relative error</source>
        <translation>最小值的相对误差</translation>
    </message>
    <message>
        <source>The mean&apos;s relative error</source>
        <translation>均值的相对误差</translation>
    </message>
    <message>
        <source>The L2 norm&apos;s relative error</source>
        <translation>L2 范数的相对误差</translation>
    </message>
    <message>
        <source>The target&apos;s maximum</source>
        <translation>待测侧的最大值</translation>
    </message>
    <message>
        <source>The target&apos;s minimum</source>
        <translation>待测侧的最小值</translation>
    </message>
    <message>
        <source>The target&apos;s mean</source>
        <translation>待测侧的均值</translation>
    </message>
    <message>
        <source>The target&apos;s L2 norm</source>
        <translation>待测侧的 L2 范数</translation>
    </message>
    <message>
        <source>The bench&apos;s maximum</source>
        <translation>标杆侧的最大值</translation>
    </message>
    <message>
        <source>The bench&apos;s minimum</source>
        <translation>标杆侧的最小值</translation>
    </message>
    <message>
        <source>The bench&apos;s mean</source>
        <translation>标杆侧的均值</translation>
    </message>
    <message>
        <source>The bench&apos;s L2 norm</source>
        <translation>标杆侧的 L2 范数</translation>
    </message>
    <message>
        <source>The target&apos;s CRC-32 checksum</source>
        <translation>待测侧的 CRC-32 校验和</translation>
    </message>
    <message>
        <source>The bench&apos;s CRC-32 checksum</source>
        <translation>标杆侧的 CRC-32 校验和</translation>
    </message>
    <message>
        <source>Whether requires_grad is equal on both sides</source>
        <translation>两侧在是否需要梯度上是否一致</translation>
    </message>
    <message>
        <source>The status in msprobe&apos;s terms</source>
        <translation>用 msprobe 的术语表示的状态</translation>
    </message>
    <message>
        <source>The reasons for the result</source>
        <translation>得出该结果的原因</translation>
    </message>
    <message>
        <source>The target&apos;s call stack</source>
        <translation>待测侧调用栈</translation>
    </message>
    <message>
        <source>The status that the rule set assigned to the value</source>
        <translation>规则集对该值的判定</translation>
    </message>
    <message>
        <source>The norm of the difference over the larger norm; an estimate where only statistics exist</source>
        <translation>差值的范数除以较大一侧的范数；只有统计量时为估计值</translation>
    </message>
    <message>
        <source>The module that made the call</source>
        <translation>发起该调用的模块</translation>
    </message>
    <message>
        <source>Where the target&apos;s own code made the call</source>
        <translation>待测侧用户代码发起调用的位置</translation>
    </message>
    <message>
        <source>Elements of the target that are NaN</source>
        <translation>待测侧为 NaN 的元素数</translation>
    </message>
    <message>
        <source>Elements of the target that are infinite</source>
        <translation>待测侧为无穷的元素数</translation>
    </message>
    <message>
        <source>Elements of the bench that are NaN</source>
        <translation>标杆侧为 NaN 的元素数</translation>
    </message>
    <message>
        <source>Elements of the bench that are infinite</source>
        <translation>标杆侧为无穷的元素数</translation>
    </message>
    <message>
        <source>Elements that are zero only in the bench, which inflate MaxRelativeErr</source>
        <translation>只在标杆侧为零的元素数，它们会放大 MaxRelativeErr</translation>
    </message>
    <message>
        <source>How NaN or infinity passes through the target&apos;s node</source>
        <translation>NaN 或无穷如何经过待测侧的节点</translation>
    </message>
    <message>
        <source>How NaN or infinity passes through the bench&apos;s node</source>
        <translation>NaN 或无穷如何经过标杆侧的节点</translation>
    </message>
    <message>
        <source>Why the two nodes were paired</source>
        <translation>两个节点配对的依据</translation>
    </message>
    <message>
        <source>The confidence of the pairing, from 0 to 1</source>
        <translation>配对的置信度，从 0 到 1</translation>
    </message>
    <message>
        <source>The micro-batch within the step</source>
        <translation>step 内的微批次</translation>
    </message>
    <message>
        <source>Whether the call repeats a forward call for the backward pass</source>
        <translation>该调用是否为反向而重复的前向调用</translation>
    </message>
    <message>
        <source>The norm of the difference over the bench&apos;s norm</source>
        <translation>差值的范数除以标杆侧的范数</translation>
    </message>
    <message>
        <source>The mean absolute error</source>
        <translation>平均绝对误差</translation>
    </message>
    <message>
        <source>The root of the mean squared error</source>
        <translation>均方根误差</translation>
    </message>
    <message>
        <source>The mean relative error</source>
        <translation>平均相对误差</translation>
    </message>
    <message>
        <source>The sum of the relative errors</source>
        <translation>相对误差之和</translation>
    </message>
    <message>
        <source>The Kullback-Leibler divergence of the two distributions of values</source>
        <translation>两侧数值分布的距离</translation>
    </message>
    <message>
        <source>The mean and the standard deviation of each side</source>
        <translation>两侧各自的均值和标准差</translation>
    </message>
    <message>
        <source>Whether the operator overflowed float16</source>
        <translation>算子是否发生 float16 溢出</translation>
    </message>
    <message>
        <source>The operator&apos;s number in the file</source>
        <translation>算子在文件中的编号</translation>
    </message>
    <message>
        <source>The operator&apos;s type</source>
        <translation>算子的类型</translation>
    </message>
    <message>
        <source>The tensor files of both sides</source>
        <translation>两侧的张量文件</translation>
    </message>
    <message>
        <source>The accuracy check of msprobe 1.x to 8.x</source>
        <translation>msprobe 1.x 至 8.x 的精度检查</translation>
    </message>
    <message>
        <source>The step that the row shows: the first that is flagged, or else the most anomalous</source>
        <translation>该行显示的 step：第一个被标记的，否则为最突出的</translation>
    </message>
    <message>
        <source>Different input data</source>
        <translation>输入数据不同</translation>
    </message>
    <message>
        <source>Different weight</source>
        <translation>权重不同</translation>
    </message>
    <message>
        <source>Different argument</source>
        <translation>参数不同</translation>
    </message>
    <message>
        <source>Different dtype</source>
        <translation>数据类型不同</translation>
    </message>
    <message>
        <source>Different shape</source>
        <translation>形状不同</translation>
    </message>
    <message>
        <source>One-sided operator</source>
        <translation>单侧算子</translation>
    </message>
    <message>
        <source>Wrong result</source>
        <translation>结果错误</translation>
    </message>
    <message>
        <source>Lost precision</source>
        <translation>精度损失</translation>
    </message>
    <message>
        <source>Changed between operators</source>
        <translation>在算子之间被改变</translation>
    </message>
    <message>
        <source>Wrong gradient</source>
        <translation>梯度错误</translation>
    </message>
    <message>
        <source>Index mismatch</source>
        <translation>选择不同</translation>
    </message>
    <message>
        <source>NaN or overflow</source>
        <translation>NaN 或溢出</translation>
    </message>
    <message>
        <source>Growing values</source>
        <translation>数值增大</translation>
    </message>
    <message>
        <source>Arrives by communication</source>
        <translation>经通信传入</translation>
    </message>
    <message>
        <source>Replicas disagree</source>
        <translation>副本不一致</translation>
    </message>
    <message>
        <source>Divergence starts</source>
        <translation>两次运行分叉</translation>
    </message>
    <message>
        <source>Spike</source>
        <translation>突增</translation>
    </message>
    <message>
        <source>Threshold exceeded</source>
        <translation>超过阈值</translation>
    </message>
    <message>
        <source>%1 in %2</source>
        <translation>%2 中的 %1</translation>
    </message>
    <message>
        <source>the backward pass of %1</source>
        <translation>%1 的反向</translation>
    </message>
    <message>
        <source>the parameter gradient of %1</source>
        <translation>%1 的参数梯度</translation>
    </message>
    <message>
        <source>identical</source>
        <translation>相同</translation>
    </message>
    <message>
        <source>pass</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>rounding</source>
        <translation>舍入</translation>
    </message>
    <message>
        <source>unpaired</source>
        <translation>未配对</translation>
    </message>
    <message>
        <source>warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>inherited</source>
        <translation>继承</translation>
    </message>
    <message>
        <source>error</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>origin</source>
        <translation>源头</translation>
    </message>
    <message>
        <source>not compared</source>
        <translation>未比对</translation>
    </message>
    <message>
        <source>Inconclusive</source>
        <translation>无法判定</translation>
    </message>
    <message>
        <source>Match</source>
        <translation>一致</translation>
    </message>
    <message>
        <source>Diverged</source>
        <translation>有偏差</translation>
    </message>
    <message>
        <source>Invalid regular expression: %1.</source>
        <translation>这不是正则表达式：%1。</translation>
    </message>
    <message>
        <source>parameter gradients</source>
        <translation>参数梯度</translation>
    </message>
    <message>
        <source>%1, recomputed</source>
        <translation>%1，重计算</translation>
    </message>
    <message>
        <source>target only</source>
        <translation>仅待测</translation>
    </message>
    <message>
        <source>bench only</source>
        <translation>仅标杆</translation>
    </message>
    <message>
        <source>On the bench: %1</source>
        <translation>标杆侧：%1</translation>
    </message>
    <message>
        <source>Worst inside: %1</source>
        <translation>内部最严重状态：%1</translation>
    </message>
    <message>
        <source>Relative error: %1</source>
        <translation>相对误差：%1</translation>
    </message>
    <message>
        <source>Execution order only: no data flow was recovered here.</source>
        <translation>仅表示执行顺序：此处未能恢复数据流。</translation>
    </message>
    <message>
        <source>Read as %1</source>
        <translation>作为 %1 读取</translation>
    </message>
    <message>
        <source>Confidence: %1%</source>
        <translation>置信度：%1%</translation>
    </message>
    <message>
        <source>This graph is too large for a readable PNG. Close some modules, or export SVG.</source>
        <translation>图太大，无法生成清晰的 PNG。请折叠部分模块，或导出 SVG。</translation>
    </message>
    <message>
        <source>Out of memory while rendering the image.</source>
        <translation>内存不足，无法生成图片。</translation>
    </message>
    <message>
        <source>A graph&apos;s file name must end in .svg, .png or .dot.</source>
        <translation>图的文件名必须以 .svg、.png 或 .dot 结尾。</translation>
    </message>
    <message>
        <source>Cannot start %1, so modules are drawn as simple columns.</source>
        <translation>无法启动 %1，模块以简单的纵列绘制。</translation>
    </message>
    <message>
        <source>The layout timed out, so some modules are drawn as simple columns.</source>
        <translation>布局耗时过长，部分模块以简单的纵列绘制。</translation>
    </message>
    <message>
        <source>The layout program failed, so some modules are drawn as simple columns.</source>
        <translation>布局程序出错，部分模块以简单的纵列绘制。</translation>
    </message>
    <message>
        <source>Step %1, rank %2</source>
        <translation>Step %1，rank %2</translation>
    </message>
    <message>
        <source>Step %1</source>
        <translation>Step %1</translation>
    </message>
    <message>
        <source>%1 in the target: %2</source>
        <translation>待测侧的%1：%2</translation>
    </message>
    <message>
        <source>%1 in the bench: %2</source>
        <translation>标杆侧的%1：%2</translation>
    </message>
    <message>
        <source>Max</source>
        <translation>最大值</translation>
    </message>
    <message>
        <source>Min</source>
        <translation>最小值</translation>
    </message>
    <message>
        <source>Mean</source>
        <translation>均值</translation>
    </message>
    <message>
        <source>Norm</source>
        <translation>范数</translation>
    </message>
    <message>
        <source>Zeros</source>
        <translation>零值</translation>
    </message>
    <message>
        <source>NaN count</source>
        <translation>NaN 数量</translation>
    </message>
    <message>
        <source>Difference from the bench</source>
        <translation>与标杆的差距</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Step</translation>
    </message>
    <message>
        <source>Rank</source>
        <translation>Rank</translation>
    </message>
    <message>
        <source>This rank did not record the tensor.</source>
        <translation>该 rank 没有记录此张量。</translation>
    </message>
    <message>
        <source>Size: %1</source>
        <translation>大小：%1</translation>
    </message>
    <message>
        <source>Difference from the bench: %1</source>
        <translation>与标杆的差距：%1</translation>
    </message>
    <message>
        <source>The returned values differ, and no error was traced to them.</source>
        <translation>返回值不同，没有误差追溯到它们。</translation>
    </message>
    <message>
        <source>A monitor file is identified by its name. Restore the name that msprobe gave it, such as grad_reduced_0-9.csv or grad_summary_0.csv.</source>
        <translation>监控文件的内容只能由文件名判断。请使用 msprobe 的原名，例如 grad_reduced_0-9.csv 或 grad_summary_0.csv。</translation>
    </message>
    <message>
        <source>the module %1</source>
        <translation>模块 %1</translation>
    </message>
    <message>
        <source>A path on the command line is empty.</source>
        <translation>命令行中有一个路径为空。</translation>
    </message>
    <message>
        <source>The target lacks %1 of the selected steps, starting with step %2.</source>
        <translation>待测侧缺少 %1 个选定的 step，从 step %2 开始。</translation>
    </message>
    <message>
        <source>The target lacks %1 of the selected ranks, starting with rank %2.</source>
        <translation>待测侧缺少 %1 个选定的 rank，从 rank %2 开始。</translation>
    </message>
    <message>
        <source>The target cannot be its own baseline run. Specify a separate, fault-free run.</source>
        <translation>待测运行不能作为自己的基线运行。请给出另一次无故障的运行。</translation>
    </message>
    <message>
        <source>The target overflows in values that were not compared. %1</source>
        <translation>待测侧在未比对的值中发生了溢出。%1</translation>
    </message>
    <message>
        <source>No call inside explains it. Look for a detach, a no_grad block or a custom autograd function that only one side has.</source>
        <translation>内部没有调用能解释它。请查找只在一侧存在的 detach、no_grad 代码块或自定义 autograd 函数。</translation>
    </message>
    <message>
        <source>The baseline run contains a fault, so the rounding error is estimated. %1</source>
        <translation>基线运行本身存在故障，因此噪声为估计值。%1</translation>
    </message>
    <message>
        <source>The baseline run has low coverage, so the remaining rounding error is estimated.</source>
        <translation>基线运行覆盖的范围太小，其余噪声为估计值。</translation>
    </message>
    <message>
        <source>The baseline run sets the rounding tolerance: an error that it shares is not reported.</source>
        <translation>舍入按基线运行判定：它同样具有的误差不会被报告。</translation>
    </message>
    <message>
        <source>The config.json that wrote the dumps. --next-steps keeps its slice and request_id.</source>
        <translation>生成这些 dump 的 config.json。--next-steps 会保留其中的 slice 和 request_id。</translation>
    </message>
    <message>
        <source>--dump-config requires --next-steps.</source>
        <translation>--dump-config 需要与 --next-steps 同时使用。</translation>
    </message>
    <message>
        <source>The file names no bench under &quot;bench_path&quot;. Set it to null to check the target alone.</source>
        <translation>文件未在“bench_path”中给出标杆。若只检查待测，请将其设为 null。</translation>
    </message>
    <message>
        <source>Only -m auto and -m atb are supported. The kind of dump is recognised without a flag.</source>
        <translation>只支持 -m auto 和 -m atb。dump 的类型无需选项即可识别。</translation>
    </message>
    <message>
        <source>--golden_path and --bench_path are the same option: give only one.</source>
        <translation>--golden_path 与 --bench_path 是同一个选项，只能指定一个。</translation>
    </message>
    <message>
        <source>Two zip archives from msprobe&apos;s config_check -d, or two checkpoints.</source>
        <translation>msprobe 的 config_check -d 生成的两个 zip 压缩包，或两个检查点。</translation>
    </message>
    <message>
        <source>The directory for result.xlsx (./config_check_result), or for checkpoints a new JSON file (./ckpt_similarity.json).</source>
        <translation>存放 result.xlsx 的目录（./config_check_result）；比对检查点时为新的 JSON 文件（./ckpt_similarity.json）。</translation>
    </message>
    <message>
        <source>config_check requires -c with two paths: the bench, and then the target.</source>
        <translation>config_check 需要 -c 及两个路径：先标杆，后待测。</translation>
    </message>
    <message>
        <source>config_check takes one configuration or one checkpoint for each side. Use compare for anything else.</source>
        <translation>config_check 每侧只接受一份配置或一个检查点。其他输入请使用 compare。</translation>
    </message>
    <message>
        <source>The output file exists already.</source>
        <translation>输出文件已存在。</translation>
    </message>
    <message>
        <source>Recomputing calls (%1%)</source>
        <translation>正在重算调用（%1%）</translation>
    </message>
    <message>
        <source>The output directory. The default is the current one.</source>
        <translation>输出目录。默认为当前目录。</translation>
    </message>
    <message>
        <source>Calls: %1. pass: %2, warning: %3, error: %4, SKIP: %5.</source>
        <translation>调用：%1。pass：%2，warning：%3，error：%4，SKIP：%5。</translation>
    </message>
    <message>
        <source>The dump.json of a tensor dump at level L1 or mix.</source>
        <translation>L1 或 mix 级别的张量 dump 的 dump.json。</translation>
    </message>
    <message>
        <source>Check only the first of the calls with equal shapes, dtypes and arguments.</source>
        <translation>形状、数据类型和参数相同的调用只检查第一个。</translation>
    </message>
    <message>
        <source>msprobe&apos;s config.json, with white_list, black_list and error_data_path.</source>
        <translation>msprobe 的 config.json，含 white_list、black_list 和 error_data_path。</translation>
    </message>
    <message>
        <source>Save each failing result and its reference as .npy files.</source>
        <translation>将每个未通过的结果及其参考值保存为 .npy 文件。</translation>
    </message>
    <message>
        <source>Add the calls that this result file lacks to it and to its details file.</source>
        <translation>将该结果文件缺少的调用追加到该文件及其详情文件中。</translation>
    </message>
    <message>
        <source>The accuracy_checking_details file of the NPU.</source>
        <translation>NPU 的 accuracy_checking_details 文件。</translation>
    </message>
    <message>
        <source>The accuracy_checking_details file of the GPU.</source>
        <translation>GPU 的 accuracy_checking_details 文件。</translation>
    </message>
    <message>
        <source>--%1 takes one value, but was given &quot;%2&quot; and &quot;%3&quot;.</source>
        <translation>--%1 只接受一个值，但给出了“%2”和“%3”。</translation>
    </message>
    <message>
        <source>Context-parallel ranks to merge.</source>
        <translation>要合并的上下文并行 rank 数。</translation>
    </message>
    <message>
        <source>Expert-parallel ranks to merge.</source>
        <translation>要合并的专家并行 rank 数。</translation>
    </message>
    <message>
        <source>msprobe&apos;s name for --calibration.</source>
        <translation>--calibration 在 msprobe 中的名称。</translation>
    </message>
    <message>
        <source>--config and --calibration are the same option. Specify only one.</source>
        <translation>--config 与 --calibration 是同一个选项，只能指定一个。</translation>
    </message>
    <message>
        <source>The target and the bench resolve to the same directory, so the run was compared with itself.</source>
        <translation>待测与标杆指向同一目录，因此该运行是与自身比对的。</translation>
    </message>
    <message>
        <source>Compared as one model. Ranks that split its tokens or experts: %1.</source>
        <translation>已作为一个模型比对。切分其 token 或专家的 rank 数：%1。</translation>
    </message>
    <message>
        <source>A dump has changed since this part was written. Run the shards again: finished parts are reused.</source>
        <translation>写入该分片结果后有 dump 发生了变化。请重新运行各分片：已完成的部分会被复用。</translation>
    </message>
    <message>
        <source>acc_check needs tensors, but the dump has none. Dump again with the task &quot;tensor&quot; at level L1 or mix.</source>
        <translation>acc_check 需要张量，但该 dump 中没有。请在 L1 或 mix 级别用任务“tensor”重新 dump。</translation>
    </message>
    <message>
        <source>Expected a file named accuracy_checking_result_&lt;time&gt;.csv.</source>
        <translation>应为名为 accuracy_checking_result_&lt;time&gt;.csv 的文件。</translation>
    </message>
    <message>
        <source>No API call to check. acc_check needs a dump at level L1 or mix, with a call that white_list and black_list allow.</source>
        <translation>没有可检查的 API 调用。acc_check 需要 L1 或 mix 级别的 dump，且其中有 white_list 和 black_list 允许的调用。</translation>
    </message>
    <message>
        <source>%1: relative error %2, bound %3.</source>
        <translation>%1：相对误差 %2，上界 %3。</translation>
    </message>
    <message>
        <source>%1: relative error %2, bound %3, and %4.</source>
        <translation>%1：相对误差 %2，上界 %3，且%4。</translation>
    </message>
    <message>
        <source>%1: relative error %2, bound %3, but some elements exceed their own bound.</source>
        <translation>%1：相对误差 %2，上界 %3，但部分元素超出了各自的上界。</translation>
    </message>
    <message>
        <source>The row has no Status, so the file may be truncated.</source>
        <translation>该行没有 Status，文件可能被截断。</translation>
    </message>
    <message>
        <source>The file exceeds the limit of %1 bytes.</source>
        <translation>文件超过 %1 字节的上限。</translation>
    </message>
    <message>
        <source>Invalid acc_check configuration: %1</source>
        <translation>acc_check 配置无效：%1</translation>
    </message>
    <message>
        <source>%1 is outside its limit.</source>
        <translation>%1 超出限值。</translation>
    </message>
    <message>
        <source>The GPU&apos;s file has no metrics for a result of this name and shape.</source>
        <translation>GPU 的文件中没有此名称和形状的结果的指标。</translation>
    </message>
    <message>
        <source>The NPU&apos;s row has the metrics of no standard.</source>
        <translation>NPU 的行中没有任何一种标准的指标。</translation>
    </message>
    <message>
        <source>The NPU&apos;s error is within the bound of a correct kernel.</source>
        <translation>NPU 的误差在正确算子的上界之内。</translation>
    </message>
    <message>
        <source>More than one row is named %1.</source>
        <translation>有多行名为 %1。</translation>
    </message>
    <message>
        <source>%1 (default)</source>
        <translation>%1（默认）</translation>
    </message>
    <message>
        <source>A tensor that %1 holds, such as a buffer, differs by %2.</source>
        <translation>%1 持有的某个张量（如缓冲区）相差 %2。</translation>
    </message>
    <message>
        <source>Check how the tensor is initialized, and whether casting the model has rounded it.</source>
        <translation>请检查该张量的初始化方式，以及转换模型类型时是否对其做了舍入。</translation>
    </message>
    <message>
        <source>The argument %2 of %1 differs, and no recorded call produced it.</source>
        <translation>%1 的参数 %2 不同，且它不是由任何已记录的调用产生的。</translation>
    </message>
    <message>
        <source>Check the samples, their order, the seeds, and any buffer or parameter that this tensor is taken from.</source>
        <translation>请检查样本、样本顺序、随机种子，以及该张量所取自的缓冲区或参数。</translation>
    </message>
    <message>
        <source>The results differ, so the narrower integer type probably overflows. Use the wider one on both sides.</source>
        <translation>结果不同，较窄的整数类型可能发生了溢出。请在两侧都使用较宽的类型。</translation>
    </message>
    <message>
        <source>Only the target runs %1, and the result differs from the bench&apos;s by %2.</source>
        <translation>只有待测运行了 %1，其结果与标杆相差 %2。</translation>
    </message>
    <message>
        <source>%1 is called with %2 = %3, unlike the same call in the preceding layers.</source>
        <translation>%1 以 %2 = %3 调用，与前面各层中的同一调用不同。</translation>
    </message>
    <message>
        <source>Compare the scale, the mask and the causality of the two attention implementations, or run the same one on both sides.</source>
        <translation>请比较两种注意力实现的缩放系数、掩码和因果性，或在两侧运行同一种实现。</translation>
    </message>
    <message>
        <source>Check that the two implementations compute the same function, or run the same one on both sides.</source>
        <translation>请检查两种实现计算的是否为同一函数，或在两侧运行同一种实现。</translation>
    </message>
    <message>
        <source>A value changes between %1, where it agrees, and %2, where its relative error is %3.</source>
        <translation>某个值在 %1 处一致，到 %2 处却已改变，相对误差为 %3。</translation>
    </message>
    <message>
        <source>%1 receives %2 with a relative error of %3, although the calls before it agree.</source>
        <translation>%1 收到的 %2 的相对误差为 %3，但此前的调用都一致。</translation>
    </message>
    <message>
        <source>An operator that the dump omits may lie between them, or memory may have been overwritten. Dump again with risk_level ALL to tell which.</source>
        <translation>二者之间可能有 dump 未记录的算子，或内存被覆盖。请以 risk_level ALL 重新 dump 加以区分。</translation>
    </message>
    <message>
        <source>%1 selects other elements than the bench, from operands that agree within rounding.</source>
        <translation>%1 选出的元素与标杆不同，而其操作数在舍入容差内一致。</translation>
    </message>
    <message>
        <source>%1 returns other indices than the bench, from scores that agree.</source>
        <translation>%1 返回的索引与标杆不同，而其得分一致。</translation>
    </message>
    <message>
        <source>The scores of the two selections are at most %1 apart; the first such token has index %2.</source>
        <translation>两种选择的得分最多相差 %1；首个这样的 token 的索引为 %2。</translation>
    </message>
    <message>
        <source>Error arrives in %1: this rank&apos;s input agrees, and the result does not.</source>
        <translation>误差经 %1 传入：本 rank 的输入一致，而结果不一致。</translation>
    </message>
    <message>
        <source>%1 draws other random numbers than the bench.</source>
        <translation>%1 生成的随机数与标杆不同。</translation>
    </message>
    <message>
        <source>This call repeats a checkpointed one. Restore the generator&apos;s state before recomputing: preserve_rng_state=True.</source>
        <translation>该调用是对激活检查点调用的重计算。请在重计算前恢复随机数生成器的状态：preserve_rng_state=True。</translation>
    </message>
    <message>
        <source>Devices have different generators, so equal seeds are not enough. Disable the operator on both sides.</source>
        <translation>不同设备的随机数生成器不同，仅种子相同并不够。请在两侧都禁用该算子。</translation>
    </message>
    <message>
        <source>The relative error grows over many calls to %2 at %1, beyond the fault-free range.</source>
        <translation>相对误差经多次调用逐渐增大，在 %1 处达到 %2，超出无故障范围。</translation>
    </message>
    <message>
        <source>%1 has a relative error of %2, far more than the values saved before it.</source>
        <translation>%1 的相对误差为 %2，远大于在它之前保存的值。</translation>
    </message>
    <message>
        <source>The gradient that reaches %1 has a relative error of %2, although the calls before it agree.</source>
        <translation>传到 %1 的梯度的相对误差为 %2，但此前的调用都一致。</translation>
    </message>
    <message>
        <source>The output of %1 equals its input: the call wrote nothing.</source>
        <translation>%1 的输出等于其输入：该调用未写入任何内容。</translation>
    </message>
    <message>
        <source>The result of %1 has a relative error of %2; its inputs were not recorded.</source>
        <translation>%1 的结果的相对误差为 %2；其输入未被记录。</translation>
    </message>
    <message>
        <source>%1 has matching inputs, and its result has a relative error of %2.</source>
        <translation>%1 的输入一致，而其结果的相对误差为 %2。</translation>
    </message>
    <message>
        <source>A small fault probably repeats in every layer. Dump the first layer with tensors, or run both sides in float32.</source>
        <translation>可能每一层都重复出现一个小故障。请 dump 第一层的张量，或在两侧都用 float32 运行。</translation>
    </message>
    <message>
        <source>The module calls a function that the collector does not record. Replay the module on the saved inputs on both devices.</source>
        <translation>该模块调用了采集工具不记录的函数。请在两个设备上用保存的输入重放该模块。</translation>
    </message>
    <message>
        <source>The relative error of %1 is %2; its inputs and rounding explain about %3.</source>
        <translation>%1 的相对误差为 %2；其输入和舍入约可解释 %3。</translation>
    </message>
    <message>
        <source>The statistics of %1 have a relative error of %2; its inputs and rounding explain about %3.</source>
        <translation>%1 的统计量的相对误差为 %2；其输入和舍入约可解释 %3。</translation>
    </message>
    <message>
        <source>It causes a relative error of %1 at %2.</source>
        <translation>它在 %2 处造成 %1 的相对误差。</translation>
    </message>
    <message>
        <source>Low confidence: statistics can hide an error, such as a permutation, for a few calls. A tensor dump of this region would confirm it.</source>
        <translation>置信度低：统计量可能在若干次调用中掩盖误差（如元素重排）。dump 该区域的张量即可确认。</translation>
    </message>
    <message>
        <source>%1 Occurrences: %2.</source>
        <translation>%1 出现次数：%2。</translation>
    </message>
    <message>
        <source>An intermediate difference that later calls cancel: %1</source>
        <translation>被后续调用抵消的中间差异：%1</translation>
    </message>
    <message>
        <source>%1 is called with %2 = %3, the bench with %4, without a visible effect.</source>
        <translation>%1 以 %2 = %3 调用，标杆为 %4，没有可见的影响。</translation>
    </message>
    <message>
        <source>The runs differ only by rounding and a tie: %1</source>
        <translation>两次运行的差异仅来自舍入和一次并列：%1</translation>
    </message>
    <message>
        <source>Every difference is within rounding tolerance; the first is at %1.</source>
        <translation>所有差异都在舍入容差之内；首个差异位于 %1。</translation>
    </message>
    <message>
        <source>As far as statistics show, every difference is within rounding tolerance; the first is at %1.</source>
        <translation>就统计量而言，所有差异都在舍入容差之内；首个差异位于 %1。</translation>
    </message>
    <message>
        <source>The runs use different precisions throughout, so the tolerances are those of the lower one.</source>
        <translation>两次运行整体使用不同的精度，因此采用较低精度的容差。</translation>
    </message>
    <message>
        <source>The runs differ from %1 on, possibly only at padded positions. Dump with the task &quot;tensor&quot;, or use a batch without padding.</source>
        <translation>两次运行从 %1 起出现差异，可能仅限于填充位置。请用任务“tensor”进行 dump，或使用无填充的批次。</translation>
    </message>
    <message>
        <source>Calls on one side only, to which no error was traced: %1.</source>
        <translation>只存在于一侧且未追溯到误差的调用：%1。</translation>
    </message>
    <message>
        <source>The first bitwise difference is at %1, and it is within rounding tolerance.</source>
        <translation>首个逐位差异位于 %1，且在舍入容差之内。</translation>
    </message>
    <message>
        <source>%1 disagrees with its float64 reference</source>
        <translation>%1 与其 float64 参考值不符</translation>
    </message>
    <message>
        <source>On both sides, %1 disagrees with its float64 reference</source>
        <translation>两侧的 %1 均与其 float64 参考值不符</translation>
    </message>
    <message>
        <source>On the target, %1 disagrees with its float64 reference</source>
        <translation>待测侧的 %1 与其 float64 参考值不符</translation>
    </message>
    <message>
        <source>On the bench, %1 disagrees with its float64 reference</source>
        <translation>标杆侧的 %1 与其 float64 参考值不符</translation>
    </message>
    <message>
        <source>%1: the result has a relative error of %2.</source>
        <translation>%1：结果的相对误差为 %2。</translation>
    </message>
    <message>
        <source>%1: the result has a relative error of %2, and %3.</source>
        <translation>%1：结果的相对误差为 %2，且%3。</translation>
    </message>
    <message>
        <source>For full float32 precision, set torch.backends.cuda.matmul.allow_tf32 and torch.backends.cudnn.allow_tf32 to False.</source>
        <translation>若需完整的 float32 精度，请将 torch.backends.cuda.matmul.allow_tf32 和 torch.backends.cudnn.allow_tf32 设为 False。</translation>
    </message>
    <message>
        <source>For full float32 precision, set torch.npu.matmul.allow_hf32 and torch.npu.conv.allow_hf32 to False.</source>
        <translation>若需完整的 float32 精度，请将 torch.npu.matmul.allow_hf32 和 torch.npu.conv.allow_hf32 设为 False。</translation>
    </message>
    <message>
        <source>Check the kernel&apos;s accumulator dtype, and whether it converts its operands to a narrower dtype.</source>
        <translation>请检查算子累加器的数据类型，以及它是否将操作数转换为更窄的类型。</translation>
    </message>
    <message>
        <source>Check the kernel&apos;s tiling for these shapes and strides, and its synchronization with other streams.</source>
        <translation>请检查算子在这些形状和步长下的分块，以及它与其他流的同步。</translation>
    </message>
    <message>
        <source>Replay the call on its dumped inputs, and report the result to the kernel&apos;s maintainers.</source>
        <translation>请用 dump 的输入重放该调用，并将结果报告给算子的维护者。</translation>
    </message>
    <message>
        <source>The target&apos;s %1 has a local error of %2; the bound for a correct kernel is %3.</source>
        <translation>待测的 %1 的局部误差为 %2；正确算子的上界为 %3。</translation>
    </message>
    <message>
        <source>The bench&apos;s %1 has a local error of %2; the bound for a correct kernel is %3.</source>
        <translation>标杆的 %1 的局部误差为 %2；正确算子的上界为 %3。</translation>
    </message>
    <message>
        <source>A row, an element or the gain exceeds its own bound by a factor of %1.</source>
        <translation>某一行、某个元素或增益达到其上界的 %1 倍。</translation>
    </message>
    <message>
        <source>The difference that the call inherits from its inputs is %1.</source>
        <translation>该调用从输入继承的差异为 %1。</translation>
    </message>
    <message>
        <source>Later calls with the same cause: %1.</source>
        <translation>原因相同的后续调用：%1。</translation>
    </message>
    <message>
        <source>The target&apos;s local error exceeds its bound.</source>
        <translation>待测的局部误差超出上界。</translation>
    </message>
    <message>
        <source>The bench&apos;s local error exceeds its bound.</source>
        <translation>标杆的局部误差超出上界。</translation>
    </message>
    <message>
        <source>Invalid noise profile at line %1.</source>
        <translation>噪声模型文件第 %1 行无效。</translation>
    </message>
    <message>
        <source>The noise profile has no positive value for %1.</source>
        <translation>噪声模型文件中 %1 没有正值。</translation>
    </message>
    <message>
        <source>Calls that were not recomputed because of an unreadable tensor file: %1. %2</source>
        <translation>因张量文件不可读而未重算的调用：%1。%2</translation>
    </message>
    <message>
        <source>The run holds no NaN or Inf, and every recomputed call agrees with its float64 reference.</source>
        <translation>该运行中没有 NaN 或 Inf，且每个重算的调用都与其 float64 参考值相符。</translation>
    </message>
    <message>
        <source>An auxiliary output, whose contents depend on the kernel.</source>
        <translation>辅助输出，其内容取决于算子实现。</translation>
    </message>
    <message>
        <source>A tensor on one side and a non-tensor value on the other.</source>
        <translation>一侧为张量，另一侧为非张量值。</translation>
    </message>
    <message>
        <source>A boolean mask on one side and an additive mask on the other.</source>
        <translation>一侧为布尔掩码，另一侧为加性掩码。</translation>
    </message>
    <message>
        <source>An intermediate value that the two runs compute or lay out differently.</source>
        <translation>两次运行计算方式或布局不同的中间值。</translation>
    </message>
    <message>
        <source>Beyond the fault-free range, but explained by the errors of its inputs.</source>
        <translation>超出无故障范围，但可由其输入的误差解释。</translation>
    </message>
    <message>
        <source>DTensors that lack a shard were not compared: %1. Dump every rank of their device mesh.</source>
        <translation>缺少分片的 DTensor 未比对：%1。请 dump 其 device mesh 的所有 rank。</translation>
    </message>
    <message>
        <source>The runs can differ in only one of --tp, --cp and --ep. Compare each with a run that changes one of them.</source>
        <translation>两次运行只能在 --tp、--cp 和 --ep 中的一项上不同。请分别与只改变其中一项的运行比对。</translation>
    </message>
    <message>
        <source>All %1 steps and ranks match: their outcomes differ by at most %2.</source>
        <translation>全部 %1 个 step 和 rank 一致：其结果最多相差 %2。</translation>
    </message>
    <message>
        <source>The weights change by less than their rounding error, so a wrong update would not show in them.</source>
        <translation>权重的变化小于其舍入误差，因此无法从中看出错误的更新。</translation>
    </message>
    <message>
        <source>The compared data matches, but that does not prove a match. %1</source>
        <translation>已比对的数据一致，但不足以证明整体一致。%1</translation>
    </message>
    <message>
        <source>In step %1 the median parameter&apos;s gradient norm differs by only %2.</source>
        <translation>在 step %1，各参数梯度范数差异的中位数仅为 %2。</translation>
    </message>
    <message>
        <source>Since step %1 only the bench has updated its weights.</source>
        <translation>自 step %1 起只有标杆更新了权重。</translation>
    </message>
    <message>
        <source>Since step %1 only the target has updated its weights.</source>
        <translation>自 step %1 起只有待测更新了权重。</translation>
    </message>
    <message>
        <source>The weight updates since step %1 are %2 times the bench&apos;s.</source>
        <translation>自 step %1 起的权重更新量是标杆的 %2 倍。</translation>
    </message>
    <message>
        <source>The weight updates since step %1 differ from the bench&apos;s by %2.</source>
        <translation>自 step %1 起的权重更新量与标杆相差 %2。</translation>
    </message>
    <message>
        <source>The update of %2 since step %1 is %3 times the bench&apos;s.</source>
        <translation>%2 自 step %1 起的更新量是标杆的 %3 倍。</translation>
    </message>
    <message>
        <source>Since step %1 only the bench has updated %2.</source>
        <translation>自 step %1 起只有标杆更新了 %2。</translation>
    </message>
    <message>
        <source>Since step %1 only the target has updated %2.</source>
        <translation>自 step %1 起只有待测更新了 %2。</translation>
    </message>
    <message>
        <source>Compare the optimizers&apos; parameter groups.</source>
        <translation>请比较优化器的参数组。</translation>
    </message>
    <message>
        <source>The error excludes the padded positions.</source>
        <translation>该误差不含填充位置。</translation>
    </message>
    <message>
        <source>The other run uses the same value, by default or in another form.</source>
        <translation>另一次运行以默认值或其他形式使用了相同的值。</translation>
    </message>
    <message>
        <source>The error arises at or before %1.</source>
        <translation>误差产生于 %1 或其之前。</translation>
    </message>
    <message>
        <source>The error arises after %1, up to and including %2.</source>
        <translation>误差产生于 %1 之后、%2（含）之前。</translation>
    </message>
    <message>
        <source>The suppressed findings are too small to account for it.</source>
        <translation>已抑制的发现太小，不足以解释该差异。</translation>
    </message>
    <message>
        <source>A fault of any size in the compared tensors would show.</source>
        <translation>已比对的张量中任何大小的故障都能被发现。</translation>
    </message>
    <message>
        <source>Statistics only: a fault that leaves them unchanged, such as a permutation, would not show.</source>
        <translation>仅有统计量：不改变统计量的故障（如元素重排）无法被发现。</translation>
    </message>
    <message>
        <source>A fault below about %1 in one call may not show.</source>
        <translation>单个调用中小于约 %1 的故障可能无法被发现。</translation>
    </message>
    <message>
        <source>Statistics only: a fault that changes a call&apos;s statistics by less than about %1, or only permutes elements, may not show.</source>
        <translation>仅有统计量：使调用的统计量变化小于约 %1 或只重排元素的故障可能无法被发现。</translation>
    </message>
    <message>
        <source>Most tensors have neither statistics nor files, so they could not be checked for NaN. Dump with the task &quot;statistics&quot; on a device that computes values.</source>
        <translation>多数张量既无统计量又无文件，无法检查 NaN。请在实际计算数值的设备上用任务“statistics”进行 dump。</translation>
    </message>
    <message>
        <source>Tensors whose statistics include rows that a grouped product never wrote were not compared: %1. Dump them with the task &quot;tensor&quot;.</source>
        <translation>统计量包含分组矩阵乘未写入的行的张量未比对：%1。请用任务“tensor”进行 dump。</translation>
    </message>
    <message>
        <source>The tensor&apos;s file does not have the shape that the dump records.</source>
        <translation>张量文件的形状与 dump 记录的不符。</translation>
    </message>
    <message>
        <source>The elements of %1 could not be compared.</source>
        <translation>无法比对 %1 的元素。</translation>
    </message>
    <message>
        <source>The statistics agree within rounding.</source>
        <translation>统计量在舍入容差内一致。</translation>
    </message>
    <message>
        <source>Equal after rounding to %1.</source>
        <translation>舍入为 %1 后相等。</translation>
    </message>
    <message>
        <source>The difference is within accumulated rounding.</source>
        <translation>差异在累积的舍入误差之内。</translation>
    </message>
    <message>
        <source>The dump holds only a shard of %1, which cannot be compared with the whole tensor.</source>
        <translation>dump 中只有 %1 的一个分片，无法与完整张量比对。</translation>
    </message>
    <message>
        <source>%1 is missing from the bench.</source>
        <translation>标杆中缺少 %1。</translation>
    </message>
    <message>
        <source>%1 is missing from the target.</source>
        <translation>待测中缺少 %1。</translation>
    </message>
    <message>
        <source>If the tensor was renamed, pair it with a data mapping (-dm). Otherwise check the keys that the conversion skips.</source>
        <translation>若张量已改名，请用数据映射（-dm）配对。否则请检查转换时跳过的键。</translation>
    </message>
    <message>
        <source>%1 is missing from the target, and on the bench it is not tied to %2.</source>
        <translation>待测中缺少 %1，而在标杆中它并未与 %2 共享。</translation>
    </message>
    <message>
        <source>%1 is untied: it differs from %2, which the bench uses in its place.</source>
        <translation>%1 未共享：它与标杆用来代替它的 %2 不同。</translation>
    </message>
    <message>
        <source>Check tie_word_embeddings, or --untie-embeddings-and-output-weights.</source>
        <translation>请检查 tie_word_embeddings 或 --untie-embeddings-and-output-weights。</translation>
    </message>
    <message>
        <source>%1 has the shape %2, and %3 on the bench.</source>
        <translation>%1 的形状为 %2，标杆为 %3。</translation>
    </message>
    <message>
        <source>Check the model&apos;s configuration, and whether every shard was joined.</source>
        <translation>请检查模型配置，以及是否已合并所有分片。</translation>
    </message>
    <message>
        <source>%1 has NaN or Inf on one side only.</source>
        <translation>%1 仅在一侧含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>Check whether a conversion to a narrower dtype overflowed.</source>
        <translation>请检查转换为更窄的数据类型时是否溢出。</translation>
    </message>
    <message>
        <source>%1 differs from the bench&apos;s, with a relative error of %2.</source>
        <translation>%1 与标杆不同，相对误差为 %2。</translation>
    </message>
    <message>
        <source>Check that both sides come from the same checkpoint and training step.</source>
        <translation>请检查两侧是否来自同一检查点和训练 step。</translation>
    </message>
    <message>
        <source>Saved tensors have no execution order: start with the one that the model computes first.</source>
        <translation>保存的张量没有执行顺序：请从模型最先计算的张量查起。</translation>
    </message>
    <message>
        <source>It was compared with the bench&apos;s %1.</source>
        <translation>它与标杆的 %1 进行了比对。</translation>
    </message>
    <message>
        <source>The statistics of every paired tensor agree.</source>
        <translation>所有已配对张量的统计量一致。</translation>
    </message>
    <message>
        <source>Statistics cannot show a transposed or permuted weight. Dump with the task &quot;tensor&quot; to compare elements.</source>
        <translation>统计量无法体现权重的转置或重排。若要比对元素，请用任务“tensor”进行 dump。</translation>
    </message>
    <message>
        <source>Every paired tensor is identical.</source>
        <translation>所有已配对的张量完全相同。</translation>
    </message>
    <message>
        <source>Every paired tensor is identical, or differs only by rounding or padding.</source>
        <translation>所有已配对的张量完全相同，或仅有舍入或填充上的差异。</translation>
    </message>
    <message>
        <source>%1 is all zeros.</source>
        <translation>%1 全为零。</translation>
    </message>
    <message>
        <source>Check that the conversion writes this tensor.</source>
        <translation>请检查转换过程是否写入了该张量。</translation>
    </message>
    <message>
        <source>%1 is the bench&apos;s tensor scaled by %2.</source>
        <translation>%1 是标杆张量的 %2 倍。</translation>
    </message>
    <message>
        <source>Check whether the conversion folds a scale into this tensor, or sums shards that are replicas.</source>
        <translation>请检查转换过程是否将缩放系数合入了该张量，或对互为副本的分片求了和。</translation>
    </message>
    <message>
        <source>%1 is the bench&apos;s tensor plus %2.</source>
        <translation>%1 是标杆张量加上 %2。</translation>
    </message>
    <message>
        <source>Check whether only one implementation stores its norm weights centred on zero.</source>
        <translation>请检查是否只有一种实现以零为中心存储归一化权重。</translation>
    </message>
    <message>
        <source>%1 concatenates its parts, and should interleave them by head group.</source>
        <translation>%1 将各部分直接拼接，而应按注意力头分组交错排列。</translation>
    </message>
    <message>
        <source>Megatron&apos;s linear_qkv alternates query, key and value for each head group. qkv_proj and gate_up_proj concatenate their parts.</source>
        <translation>Megatron 的 linear_qkv 在每个注意力头分组内交替存放 query、key 和 value。qkv_proj 和 gate_up_proj 则直接拼接各部分。</translation>
    </message>
    <message>
        <source>%1 is transposed.</source>
        <translation>%1 被转置。</translation>
    </message>
    <message>
        <source>Check whether both sides store this weight as [out, in].</source>
        <translation>请检查两侧是否都以 [out, in] 存储该权重。</translation>
    </message>
    <message>
        <source>Check the order in which the conversion splits and joins this axis.</source>
        <translation>请检查转换过程切分和合并该轴的顺序。</translation>
    </message>
    <message>
        <source>The experts of %1 are permuted.</source>
        <translation>%1 的专家顺序被打乱。</translation>
    </message>
    <message>
        <source>The gate and up halves of %1 are swapped.</source>
        <translation>%1 的 gate 与 up 两半被交换。</translation>
    </message>
    <message>
        <source>The gate projection precedes the up projection.</source>
        <translation>gate 投影应位于 up 投影之前。</translation>
    </message>
    <message>
        <source>%1 is permuted between the interleaved and the half-split rotary layout, with a head size of %2.</source>
        <translation>%1 在交错式与对半式旋转位置编码布局之间被重排，注意力头大小为 %2。</translation>
    </message>
    <message>
        <source>This is correct only if the two implementations apply the rotary embedding in those two layouts.</source>
        <translation>仅当两种实现分别以这两种布局应用旋转位置编码时，这才是正确的。</translation>
    </message>
    <message>
        <source>The heads of %1 are permuted, in blocks of %2 along axis %3.</source>
        <translation>%1 的注意力头被重排，沿轴 %3 以 %2 为一块。</translation>
    </message>
    <message>
        <source>%1 is permuted in blocks of %2 along axis %3.</source>
        <translation>%1 沿轴 %3 以 %2 为一块被重排。</translation>
    </message>
    <message>
        <source>%1 is tied to the embedding on the target, and untied on the bench.</source>
        <translation>%1 在待测中与嵌入层共享，在标杆中不共享。</translation>
    </message>
    <message>
        <source>%1 is untied on the target, and tied to the embedding on the bench.</source>
        <translation>%1 在待测中不共享，在标杆中与嵌入层共享。</translation>
    </message>
    <message>
        <source>%1 holds the elements of the bench&apos;s %2.</source>
        <translation>%1 存放的是标杆的 %2 的元素。</translation>
    </message>
    <message>
        <source>Check how the conversion maps names, layer numbers and expert numbers.</source>
        <translation>请检查转换过程对名称、层号和专家编号的映射。</translation>
    </message>
    <message>
        <source>The dump records no module parameters to compare with the checkpoint. Dump with msprobe at level L0 or mix.</source>
        <translation>dump 未记录可与检查点比对的模块参数。请用 msprobe 在 L0 或 mix 级别进行 dump。</translation>
    </message>
    <message>
        <source>A configuration can only be compared with another configuration.</source>
        <translation>配置只能与另一份配置比对。</translation>
    </message>
    <message>
        <source>%1 failed msprobe&apos;s check.</source>
        <translation>%1 未通过 msprobe 的检查。</translation>
    </message>
    <message>
        <source>%1 got a warning in msprobe&apos;s check.</source>
        <translation>%1 在 msprobe 的检查中得到警告。</translation>
    </message>
    <message>
        <source>Dump this operator with the task &quot;tensor&quot;, and open that dump alone to check it against its recomputation.</source>
        <translation>请用任务“tensor”dump 该算子，并单独打开该 dump，以重算结果进行检查。</translation>
    </message>
    <message>
        <source>msprobe skipped this call.</source>
        <translation>msprobe 跳过了该调用。</translation>
    </message>
    <message>
        <source>Every call that msprobe checked has passed.</source>
        <translation>msprobe 检查过的调用全部通过。</translation>
    </message>
    <message>
        <source>%1 is %2 on the target and %3 on the bench.</source>
        <translation>%1 在待测中为 %2，在标杆中为 %3。</translation>
    </message>
    <message>
        <source>%1 is %2 on the target, and absent from the bench.</source>
        <translation>%1 在待测中为 %2，在标杆中不存在。</translation>
    </message>
    <message>
        <source>%1 is %2 on the bench, and absent from the target.</source>
        <translation>%1 在标杆中为 %2，在待测中不存在。</translation>
    </message>
    <message>
        <source>Open a second configuration to compare this one with.</source>
        <translation>请再打开一份配置与之比对。</translation>
    </message>
    <message>
        <source>The setting differs, and is not known to affect numerics.</source>
        <translation>该设置不同，但未知其会影响数值。</translation>
    </message>
    <message>
        <source>Only one side recorded %1, so it was not compared.</source>
        <translation>只有一侧记录了 %1，因此未比对。</translation>
    </message>
    <message>
        <source>The compared settings are equal.</source>
        <translation>已比对的设置相同。</translation>
    </message>
    <message>
        <source>The setting differs, and can affect numerics.</source>
        <translation>该设置不同，且可能影响数值。</translation>
    </message>
    <message>
        <source>Make both runs equal in this respect before comparing their dumps.</source>
        <translation>比对 dump 之前，请先使两次运行在这一点上一致。</translation>
    </message>
    <message>
        <source>the loss</source>
        <translation>损失</translation>
    </message>
    <message>
        <source>the output of %1</source>
        <translation>%1 的输出</translation>
    </message>
    <message>
        <source>the median parameter&apos;s gradient norm</source>
        <translation>各参数梯度范数的中位数</translation>
    </message>
    <message>
        <source>the gradient norm</source>
        <translation>梯度范数</translation>
    </message>
    <message>
        <source>the weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>Only the target has NaN or Inf in %1.</source>
        <translation>只有待测的%1含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>Only the bench has NaN or Inf in %1.</source>
        <translation>只有标杆的%1含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>The runs have NaN or Inf at different indices of %1.</source>
        <translation>两次运行的%1中 NaN 或 Inf 的位置不同。</translation>
    </message>
    <message>
        <source>The runs differ by %1 in %2: %3, bench %4.</source>
        <translation>两次运行的%2相差 %1：待测 %3，标杆 %4。</translation>
    </message>
    <message>
        <source>The runs differ by %1 in %2.</source>
        <translation>两次运行的%2相差 %1。</translation>
    </message>
    <message>
        <source>Fault-free runs in %1 differ by at most %2.</source>
        <translation>%1 下无故障的运行最多相差 %2。</translation>
    </message>
    <message>
        <source>The target computes it in %1, the bench in %2.</source>
        <translation>待测在 %1 中计算它，标杆在 %2 中计算。</translation>
    </message>
    <message>
        <source>Check that the two calls compute the same function.</source>
        <translation>请检查两个调用计算的是否为同一函数。</translation>
    </message>
    <message>
        <source>Compare the checkpoints and the optimizer steps before this step.</source>
        <translation>请比较检查点以及此 step 之前的优化器步骤。</translation>
    </message>
    <message>
        <source>No single call accounts for the error. Dump with the task &quot;tensor&quot; at level &quot;mix&quot;, so that each call can be recomputed.</source>
        <translation>没有单个调用能解释该误差。请在“mix”级别用任务“tensor”进行 dump，以便重算每个调用。</translation>
    </message>
    <message>
        <source>The argmax agrees at %1 of the positions.</source>
        <translation>argmax 在 %1 的位置上一致。</translation>
    </message>
    <message>
        <source>The runs call different optimizer kernels, whose updates could not be compared. Dump the next step too, whose weights show the update.</source>
        <translation>两次运行调用了不同的优化器算子，无法比对其更新量。请同时 dump 下一个 step，其权重可体现更新量。</translation>
    </message>
    <message>
        <source>Only the target&apos;s dump records %1. Dump the bench up to the same call.</source>
        <translation>只有待测的 dump 记录了%1。请将标杆 dump 到同一调用。</translation>
    </message>
    <message>
        <source>Only the bench&apos;s dump records %1. Dump the target up to the same call.</source>
        <translation>只有标杆的 dump 记录了%1。请将待测 dump 到同一调用。</translation>
    </message>
    <message>
        <source>Both runs have NaN or Inf in %1, so the values cannot be compared. Dump a step before the first overflow.</source>
        <translation>两次运行的%1都含有 NaN 或 Inf，无法比对数值。请 dump 首次溢出之前的 step。</translation>
    </message>
    <message>
        <source>The runs differ by %1 in %2, possibly only at padded positions. Dump with the task &quot;tensor&quot;, or use a batch without padding.</source>
        <translation>两次运行的%2相差 %1，可能仅限于填充位置。请用任务“tensor”进行 dump，或使用无填充的批次。</translation>
    </message>
    <message>
        <source>The dumps have different shapes or no statistics for %1. Dump both runs with the same batch and the task &quot;statistics&quot;.</source>
        <translation>两个 dump 中%1的形状不同或没有统计量。请用相同的批次和任务“statistics”对两次运行进行 dump。</translation>
    </message>
    <message>
        <source>The dump does not record the result.</source>
        <translation>dump 未记录结果。</translation>
    </message>
    <message>
        <source>The incoming gradients do not have the shapes of the forward outputs.</source>
        <translation>传入梯度的形状与前向输出不符。</translation>
    </message>
    <message>
        <source>The dump does not record the incoming gradient.</source>
        <translation>dump 未记录传入的梯度。</translation>
    </message>
    <message>
        <source>The dump does not record the inputs.</source>
        <translation>dump 未记录输入。</translation>
    </message>
    <message>
        <source>The dump does not record the forward call.</source>
        <translation>dump 未记录前向调用。</translation>
    </message>
    <message>
        <source>The record holds only the last autograd step, which has no reference.</source>
        <translation>该记录只含最后一个 autograd 步骤，而它没有参考实现。</translation>
    </message>
    <message>
        <source>An operand holds NaN or Inf.</source>
        <translation>某个操作数含有 NaN 或 Inf。</translation>
    </message>
    <message>
        <source>The dump does not tell a vector norm from a matrix norm.</source>
        <translation>dump 无法区分向量范数与矩阵范数。</translation>
    </message>
    <message>
        <source>An integer result depends on values that float64 cannot hold exactly.</source>
        <translation>整数结果依赖于 float64 无法精确表示的值。</translation>
    </message>
    <message>
        <source>No recorded result has a reference.</source>
        <translation>记录的结果都没有参考值。</translation>
    </message>
    <message>
        <source>The reference has shape %1, and the recorded result has shape %2.</source>
        <translation>参考值的形状为 %1，记录的结果的形状为 %2。</translation>
    </message>
    <message>
        <source>Only the destination rank has a defined result.</source>
        <translation>只有目标 rank 的结果有定义。</translation>
    </message>
    <message>
        <source>Rank %1 did not record the same collectives.</source>
        <translation>Rank %1 未记录相同的集合通信。</translation>
    </message>
    <message>
        <source>The result is not that of the dumped ranks, and the size of the default group is unknown.</source>
        <translation>结果与已 dump 的各 rank 不符，且默认通信组的大小未知。</translation>
    </message>
    <message>
        <source>The record holds only the call&apos;s last autograd step.</source>
        <translation>该记录只含调用的最后一个 autograd 步骤。</translation>
    </message>
    <message>
        <source>Cannot read %1: %2</source>
        <translation>无法读取 %1：%2</translation>
    </message>
    <message>
        <source>it is %1 times the reference</source>
        <translation>它是参考值的 %1 倍</translation>
    </message>
    <message>
        <source>it equals the first operand, as if the kernel wrote nothing</source>
        <translation>它等于第一个操作数，如同算子未写入任何内容</translation>
    </message>
    <message>
        <source>it is all zero, as if the kernel wrote nothing</source>
        <translation>它全为零，如同算子未写入任何内容</translation>
    </message>
    <message>
        <source>row %1 repeats row %2</source>
        <translation>第 %1 行重复了第 %2 行</translation>
    </message>
    <message>
        <source>its operands were rounded to TF32 (10 mantissa bits)</source>
        <translation>其操作数被舍入为 TF32（10 位尾数）</translation>
    </message>
    <message>
        <source>its operands were rounded to HF32 (11 mantissa bits)</source>
        <translation>其操作数被舍入为 HF32（11 位尾数）</translation>
    </message>
    <message>
        <source>it differs from the reference by the constant %1</source>
        <translation>它与参考值相差常数 %1</translation>
    </message>
    <message>
        <source>each row is a different multiple of the reference</source>
        <translation>每一行是参考值的不同倍数</translation>
    </message>
    <message>
        <source>it holds the reference&apos;s elements in another order</source>
        <translation>它的元素与参考值相同，但顺序不同</translation>
    </message>
    <message>
        <source>it is clamped to %1</source>
        <translation>它被截断到 %1</translation>
    </message>
    <message>
        <source>it holds NaN or Inf where the reference is finite</source>
        <translation>它在参考值有限的位置含有 NaN 或 Inf</translation>
    </message>
    <message>
        <source>Another call also contributes to the gradient of this weight.</source>
        <translation>另有调用也对该权重的梯度有贡献。</translation>
    </message>
    <message>
        <source>The dump does not record the module&apos;s input.</source>
        <translation>dump 未记录模块的输入。</translation>
    </message>
    <message>
        <source>The dump does not record the module&apos;s attributes, and no common setting fits.</source>
        <translation>dump 未记录模块的属性，且常见设置均不符合。</translation>
    </message>
    <message>
        <source>The gradient may depend on the module&apos;s attributes, on another call or on an earlier backward pass.</source>
        <translation>该梯度可能取决于模块的属性、其他调用或更早的反向传播。</translation>
    </message>
    <message>
        <source>An ACL-graph dump records no scalar arguments.</source>
        <translation>ACL 图 dump 不记录标量参数。</translation>
    </message>
    <message>
        <source>The arguments match no signature of %1.</source>
        <translation>参数与 %1 的任何签名都不匹配。</translation>
    </message>
    <message>
        <source>The dtype of %1 is not supported.</source>
        <translation>不支持 %1 的数据类型。</translation>
    </message>
    <message>
        <source>%1 is merged from several tensors.</source>
        <translation>%1 由多个张量合并而成。</translation>
    </message>
    <message>
        <source>%1 was recorded before it was written.</source>
        <translation>%1 在写入之前就被记录。</translation>
    </message>
    <message>
        <source>The dump has no tensor file for %1.</source>
        <translation>dump 中没有 %1 的张量文件。</translation>
    </message>
    <message>
        <source>The tensor file of %1 has another shape than its record.</source>
        <translation>%1 的张量文件的形状与其记录不符。</translation>
    </message>
    <message>
        <source>The reference cannot be computed: %1. %2</source>
        <translation>无法计算参考值：%1。%2</translation>
    </message>
    <message>
        <source>Activation checkpointing repeated the forward call with other random numbers.</source>
        <translation>激活检查点以不同的随机数重复了前向调用。</translation>
    </message>
    <message>
        <source>The input may have been recorded after the call overwrote it.</source>
        <translation>输入可能是在被调用覆盖之后才记录的。</translation>
    </message>
    <message>
        <source>The argument %1 is missing.</source>
        <translation>缺少参数 %1。</translation>
    </message>
    <message>
        <source>The value of the argument %1 is not supported.</source>
        <translation>不支持参数 %1 的取值。</translation>
    </message>
    <message>
        <source>The operator&apos;s definition leaves some elements unspecified.</source>
        <translation>算子的定义未规定部分元素的值。</translation>
    </message>
    <message>
        <source>The operator has no reference for its backward record.</source>
        <translation>该算子没有用于其反向记录的参考实现。</translation>
    </message>
    <message>
        <source>The dtype %1 is not supported.</source>
        <translation>不支持数据类型 %1。</translation>
    </message>
    <message>
        <source>An integer is too large for float64.</source>
        <translation>整数过大，float64 无法表示。</translation>
    </message>
    <message>
        <source>There is not enough memory to recompute the call.</source>
        <translation>内存不足，无法重算该调用。</translation>
    </message>
    <message>
        <source>The dropout mask cannot be derived without the recorded output.</source>
        <translation>没有记录的输出就无法推导 dropout 掩码。</translation>
    </message>
    <message>
        <source>The dropout mask is unknown where the input is 0.</source>
        <translation>输入为 0 的位置的 dropout 掩码未知。</translation>
    </message>
    <message>
        <source>Index %1 is out of range for size %2.</source>
        <translation>索引 %1 超出大小 %2 的范围。</translation>
    </message>
    <message>
        <source>A repeated index receives different values, so the result is unspecified.</source>
        <translation>重复的索引被写入不同的值，因此结果未定义。</translation>
    </message>
    <message>
        <source>The shape %1 is invalid for this call.</source>
        <translation>形状 %1 对该调用无效。</translation>
    </message>
    <message>
        <source>The shapes %1 and %2 are incompatible.</source>
        <translation>形状 %1 与 %2 不兼容。</translation>
    </message>
    <message>
        <source>Axis %1 is out of range for rank %2.</source>
        <translation>轴 %1 超出 %2 维张量的范围。</translation>
    </message>
    <message>
        <source>Axis %1 is repeated.</source>
        <translation>轴 %1 重复。</translation>
    </message>
    <message>
        <source>A required tensor is missing.</source>
        <translation>缺少必需的张量。</translation>
    </message>
    <message>
        <source>The elements of a required tensor are missing.</source>
        <translation>缺少必需张量的元素。</translation>
    </message>
    <message>
        <source>Tensors that one run does not record, or stops recording: %1, starting with %2. Monitor the same tensors in both runs.</source>
        <translation>某一次运行未记录或中途停止记录的张量：%1，首个为 %2。请在两次运行中监控相同的张量。</translation>
    </message>
    <message>
        <source>the target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>the bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>%1 is frozen (requires_grad=False) only in %2.</source>
        <translation>%1 仅在%2中被冻结（requires_grad=False）。</translation>
    </message>
    <message>
        <source>%1 receives no gradient in %2.</source>
        <translation>%1 在%2中没有得到梯度。</translation>
    </message>
    <message>
        <source>Compare the code that selects the trainable parameters.</source>
        <translation>请比较选择可训练参数的代码。</translation>
    </message>
    <message>
        <source>Look for detach(), .data or torch.no_grad() after this module, and for a custom backward function that returns None.</source>
        <translation>请查找该模块之后的 detach()、.data 或 torch.no_grad()，以及返回 None 的自定义反向函数。</translation>
    </message>
    <message>
        <source>Parameters without a gradient: %1 of %2, with %3 of the other run&apos;s gradient norm.</source>
        <translation>没有梯度的参数：%2 个中的 %1 个，占另一次运行梯度范数的 %3。</translation>
    </message>
    <message>
        <source>%1 and %2 are tied in the target, but not in the bench.</source>
        <translation>%1 与 %2 在待测中共享，在标杆中不共享。</translation>
    </message>
    <message>
        <source>%1 and %2 are tied in the bench, but not in the target.</source>
        <translation>%1 与 %2 在标杆中共享，在待测中不共享。</translation>
    </message>
    <message>
        <source>Gradient norm of %1: %2, bench %3.</source>
        <translation>%1 的梯度范数：%2，标杆 %3。</translation>
    </message>
    <message>
        <source>Tie the weights again after loading, casting or moving the model, since these can copy a parameter.</source>
        <translation>加载、转换类型或移动模型可能复制参数，请在这些操作之后重新绑定权重。</translation>
    </message>
    <message>
        <source>%1 %2: %3, bench %4.</source>
        <translation>%1 %2：%3，标杆 %4。</translation>
    </message>
    <message>
        <source>Compare the learning rate, its schedule and the warm-up steps.</source>
        <translation>请比较学习率、学习率调度和预热步数。</translation>
    </message>
    <message>
        <source>Pass the same %1 in both runs; the default may differ.</source>
        <translation>请在两次运行中传入相同的 %1；默认值可能不同。</translation>
    </message>
    <message>
        <source>Optimizer: %1, bench %2.</source>
        <translation>优化器：%1，标杆 %2。</translation>
    </message>
    <message>
        <source>Use the same optimizer class in both runs.</source>
        <translation>请在两次运行中使用相同的优化器类。</translation>
    </message>
    <message>
        <source>The gradients that reach the optimizer have the norm %1, bench %2.</source>
        <translation>传入优化器的梯度范数为 %1，标杆为 %2。</translation>
    </message>
    <message>
        <source>Compare how the gradients are averaged, unscaled and clipped between backward() and optimizer.step().</source>
        <translation>请比较 backward() 与 optimizer.step() 之间梯度的平均、反缩放和裁剪方式。</translation>
    </message>
    <message>
        <source>Only the target clips its gradients: the norm is %1 and max_norm is %2.</source>
        <translation>只有待测裁剪了梯度：范数为 %1，max_norm 为 %2。</translation>
    </message>
    <message>
        <source>Only the bench clips its gradients: the norm is %1 and max_norm is %2.</source>
        <translation>只有标杆裁剪了梯度：范数为 %1，max_norm 为 %2。</translation>
    </message>
    <message>
        <source>%1 This has no effect on the update.</source>
        <translation>%1 这对更新没有影响。</translation>
    </message>
    <message>
        <source>Clip in both runs or in neither, and before the collector&apos;s stop() in both.</source>
        <translation>两次运行应同时裁剪或都不裁剪，且都在采集工具的 stop() 之前进行。</translation>
    </message>
    <message>
        <source>Clip in both runs or in neither.</source>
        <translation>两次运行应同时裁剪或都不裁剪。</translation>
    </message>
    <message>
        <source>The target&apos;s relative error against the float64 reference of its own inputs</source>
        <translation>待测相对于其自身输入的 float64 参考值的相对误差</translation>
    </message>
    <message>
        <source>The largest local error of a correct kernel on the target</source>
        <translation>待测侧正确算子的最大局部误差</translation>
    </message>
    <message>
        <source>The target&apos;s largest quotient of error and bound, among the norm, the gain, the rows and the elements; above 1 is a fault</source>
        <translation>待测在范数、增益、各行和各元素中误差与上界之比的最大值；大于 1 即为故障</translation>
    </message>
    <message>
        <source>The bench&apos;s relative error against the float64 reference of its own inputs</source>
        <translation>标杆相对于其自身输入的 float64 参考值的相对误差</translation>
    </message>
    <message>
        <source>The largest local error of a correct kernel on the bench</source>
        <translation>标杆侧正确算子的最大局部误差</translation>
    </message>
    <message>
        <source>The part of the relative L2 error that the inputs cause</source>
        <translation>相对 L2 误差中由输入引起的部分</translation>
    </message>
    <message>
        <source>What the difference from the reference looks like</source>
        <translation>与参考值的差异的模式</translation>
    </message>
    <message>
        <source>Whether the target&apos;s call was recomputed in float64, or why not</source>
        <translation>待测的调用是否已用 float64 重算，或未重算的原因</translation>
    </message>
    <message>
        <source>As the result file gives it</source>
        <translation>结果文件中的原值</translation>
    </message>
    <message>
        <source>The target&apos;s setting</source>
        <translation>待测的设置</translation>
    </message>
    <message>
        <source>The bench&apos;s setting</source>
        <translation>标杆的设置</translation>
    </message>
    <message>
        <source>An ACL-graph dump records no scalar arguments, so its calls cannot be replayed.</source>
        <translation>ACL 图 dump 不记录标量参数，因此无法重放其调用。</translation>
    </message>
    <message>
        <source>Outcomes</source>
        <translation>运行结果</translation>
    </message>
    <message>
        <source>norm %1, bench %2</source>
        <translation>范数 %1，标杆 %2</translation>
    </message>
    <message>
        <source>%1, bench %2</source>
        <translation>%1，标杆 %2</translation>
    </message>
    <message>
        <source>%1; error %2, above the limit of %3</source>
        <translation>%1；误差 %2，超出限值 %3</translation>
    </message>
    <message>
        <source>%1; error %2, within the limit of %3</source>
        <translation>%1；误差 %2，在限值 %3 之内</translation>
    </message>
    <message>
        <source>%1 for the median parameter</source>
        <translation>各参数的中位数为 %1</translation>
    </message>
    <message>
        <source>%1; top-1 agreement %2</source>
        <translation>%1；top-1 一致率 %2</translation>
    </message>
    <message>
        <source>%1; median update error %2</source>
        <translation>%1；更新量误差的中位数 %2</translation>
    </message>
    <message>
        <source>%1 (%2)</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>Not recomputed: %1.</source>
        <translation>未重算：%1。</translation>
    </message>
    <message>
        <source>%1 (suppressed only up to an error of %2)</source>
        <translation>%1（仅在误差不超过 %2 时抑制）</translation>
    </message>
    <message>
        <source>The modification times of the files do not show the execution order, so it was inferred from data flow and names. Copy ACL-graph dumps with cp -p or rsync -t.</source>
        <translation>文件的修改时间不能体现执行顺序，因此根据数据流和名称推断。请用 cp -p 或 rsync -t 复制 ACL 图 dump。</translation>
    </message>
    <message>
        <source>The path &quot;%1&quot; leaves the dump&apos;s directory.</source>
        <translation>路径“%1”超出了 dump 目录。</translation>
    </message>
    <message>
        <source>Invalid JSON at byte %1: %2.</source>
        <translation>第 %1 字节处的 JSON 无效：%2。</translation>
    </message>
    <message>
        <source>The JSON root is not an object.</source>
        <translation>JSON 的根不是对象。</translation>
    </message>
    <message>
        <source>The directory has more than %1 tensor files.</source>
        <translation>目录中的张量文件超过 %1 个。</translation>
    </message>
    <message>
        <source>The path &quot;%1&quot; leaves the checkpoint&apos;s directory.</source>
        <translation>路径“%1”超出了检查点目录。</translation>
    </message>
    <message>
        <source>No tensor was found.</source>
        <translation>未找到张量。</translation>
    </message>
    <message>
        <source>Two tensors are named &quot;%1&quot;.</source>
        <translation>有两个张量名为“%1”。</translation>
    </message>
    <message>
        <source>A tensor name is longer than %1 bytes.</source>
        <translation>张量名称超过 %1 字节。</translation>
    </message>
    <message>
        <source>The file has more than %1 tensors.</source>
        <translation>文件中的张量超过 %1 个。</translation>
    </message>
    <message>
        <source>The tensor &quot;%1&quot; was skipped. %2</source>
        <translation>已跳过张量“%1”。%2</translation>
    </message>
    <message>
        <source>The file has no tensor named &quot;%1&quot;.</source>
        <translation>文件中没有名为“%1”的张量。</translation>
    </message>
    <message>
        <source>The file is a Git LFS pointer. Run &quot;git lfs pull&quot; to download its content.</source>
        <translation>该文件是 Git LFS 指针。请运行“git lfs pull”下载其内容。</translation>
    </message>
    <message>
        <source>Some of the tensor files that this file lists are missing.</source>
        <translation>该文件列出的部分张量文件缺失。</translation>
    </message>
    <message>
        <source>The operations are nested more than %1 levels deep.</source>
        <translation>操作的嵌套超过 %1 层。</translation>
    </message>
    <message>
        <source>The row is truncated, or its Op Name, Op Id, Input/Output, Index or Shape is invalid.</source>
        <translation>该行被截断，或其 Op Name、Op Id、Input/Output、Index 或 Shape 无效。</translation>
    </message>
    <message>
        <source>The stored copy %1 is missing.</source>
        <translation>缺少已存储的副本 %1。</translation>
    </message>
    <message>
        <source>The dtype &quot;%1&quot; is not supported.</source>
        <translation>不支持数据类型“%1”。</translation>
    </message>
    <message>
        <source>The header has more than %1 columns.</source>
        <translation>表头超过 %1 列。</translation>
    </message>
    <message>
        <source>The row has no API name.</source>
        <translation>该行没有 API 名称。</translation>
    </message>
    <message>
        <source>The row has no status.</source>
        <translation>该行没有状态。</translation>
    </message>
    <message>
        <source>A setting&apos;s name is longer than %1 characters.</source>
        <translation>设置名称超过 %1 个字符。</translation>
    </message>
    <message>
        <source>The archive has more than %1 settings.</source>
        <translation>压缩包中的设置超过 %1 项。</translation>
    </message>
    <message>
        <source>A chunk has another dtype than the checkpoint&apos;s metadata gives.</source>
        <translation>某个分块的数据类型与检查点元数据不符。</translation>
    </message>
    <message>
        <source>The distributed checkpoint&apos;s metadata is corrupt.</source>
        <translation>分布式检查点的元数据已损坏。</translation>
    </message>
    <message>
        <source>The chunks do not cover the tensor of shape %1.</source>
        <translation>各分块未能覆盖形状为 %1 的张量。</translation>
    </message>
    <message>
        <source>This process is not one of the ranks beside it, so it was skipped. To compare it, specify its path.</source>
        <translation>该进程不属于同目录下的各 rank，已跳过。若要比对，请指定其路径。</translation>
    </message>
    <message>
        <source>Skipped in favour of the directory&apos;s other contents. To compare it, specify its own path.</source>
        <translation>已跳过，改为读取目录中的其他内容。若要比对，请指定其路径。</translation>
    </message>
    <message>
        <source>No dump.json, debug.json, checkpoint or other supported input was found in this directory or below it.</source>
        <translation>在该目录及其子目录中未找到 dump.json、debug.json、检查点或其他支持的输入。</translation>
    </message>
    <message>
        <source>Expected a dump, but found a monitor&apos;s output or an offline result.</source>
        <translation>应为 dump，但实际是监控输出或离线结果。</translation>
    </message>
    <message>
        <source>Unknown input format &quot;%1&quot;.</source>
        <translation>未知的输入格式“%1”。</translation>
    </message>
    <message>
        <source>XOR checksums do not depend on the order of the elements, and cannot be compared with CRC-32 checksums. Dump with summary_mode &quot;md5&quot; to detect a permutation.</source>
        <translation>XOR 校验和与元素顺序无关，且不能与 CRC-32 校验和比对。若要检测元素重排，请用 summary_mode“md5”进行 dump。</translation>
    </message>
    <message>
        <source>Tensors with neither statistics nor a file were not compared: %1. The collector skips tensors in the FRACTAL_NZ format.</source>
        <translation>既无统计量又无文件的张量未比对：%1。采集工具会跳过 FRACTAL_NZ 格式的张量。</translation>
    </message>
    <message>
        <source>Calls without tensor files were compared by checksum and statistics: %1. With bench_path, the collector saves only the calls that differ.</source>
        <translation>没有张量文件的调用已按校验和与统计量比对：%1。设置 bench_path 后，采集工具只保存有差异的调用。</translation>
    </message>
    <message>
        <source>Cannot join the experts: expert_tensor_parallel_size differs from tensor_model_parallel_size.</source>
        <translation>无法合并专家：expert_tensor_parallel_size 与 tensor_model_parallel_size 不同。</translation>
    </message>
    <message>
        <source>The ranks hold different copies of %1, and only the first was compared. Either the replicas diverged, or the tensor is sharded in an unknown way.</source>
        <translation>各 rank 持有的 %1 副本不同，只比对了第一个。可能是副本出现了偏差，也可能是张量以未知方式切分。</translation>
    </message>
    <message>
        <source>The shards of %1 are incomplete, or differ in shape or dtype.</source>
        <translation>%1 的分片不完整，或形状、数据类型不一致。</translation>
    </message>
    <message>
        <source>The safetensors header is corrupt at the tensor &quot;%1&quot;.</source>
        <translation>safetensors 文件头在张量“%1”处损坏。</translation>
    </message>
    <message>
        <source>The safetensors header is corrupt: the tensors overlap or leave a gap at byte %1.</source>
        <translation>safetensors 文件头已损坏：张量在第 %1 字节处重叠或有空隙。</translation>
    </message>
    <message>
        <source>The pickled objects are nested more than %1 levels deep.</source>
        <translation>pickle 对象的嵌套超过 %1 层。</translation>
    </message>
    <message>
        <source>Invalid error &quot;%1&quot;: expected a relative error of at least 0, such as 0.02.</source>
        <translation>误差“%1”无效：应为不小于 0 的相对误差，如 0.02。</translation>
    </message>
    <message>
        <source>Expected an entry with &quot;key&quot; and &quot;error&quot;.</source>
        <translation>应为含有“key”和“error”的条目。</translation>
    </message>
    <message>
        <source>File is truncated.</source>
        <translation>文件不完整。</translation>
    </message>
    <message>
        <source>A compressed member of the zip archive is corrupt.</source>
        <translation>zip 压缩包中的某个压缩成员已损坏。</translation>
    </message>
    <message>
        <source>The pickle has more than %1 objects.</source>
        <translation>pickle 中的对象超过 %1 个。</translation>
    </message>
    <message>
        <source>The zip archive has no data.pkl, so torch.save did not write it.</source>
        <translation>zip 压缩包中没有 data.pkl，因此不是 torch.save 生成的。</translation>
    </message>
    <message>
        <source>The file is a pickle that torch.save did not write.</source>
        <translation>该文件是 pickle，但不是 torch.save 生成的。</translation>
    </message>
    <message>
        <source>%1 holds only a slice of its tensor.</source>
        <translation>%1 只含其张量的一个切片。</translation>
    </message>
    <message>
        <source>The zip archive has more than %1 members.</source>
        <translation>zip 压缩包的成员超过 %1 个。</translation>
    </message>
    <message>
        <source>A zip member is encrypted, or compressed by a method other than deflate.</source>
        <translation>某个 zip 成员已加密，或使用了 deflate 以外的压缩方法。</translation>
    </message>
    <message>
        <source>The debugger pruned the middle layers. Record with do_prune_layers=False or use_repr=False to compare them.</source>
        <translation>调试器裁掉了中间各层。若要比对，请用 do_prune_layers=False 或 use_repr=False 记录。</translation>
    </message>
    <message>
        <source>A node of the call tree has no module_path.</source>
        <translation>调用树的某个节点没有 module_path。</translation>
    </message>
    <message>
        <source>fused operator and its unfused form</source>
        <translation>融合算子及其未融合形式</translation>
    </message>
    <message>
        <source>Outcomes differ</source>
        <translation>运行结果不同</translation>
    </message>
    <message>
        <source>Different hyperparameter</source>
        <translation>超参数不同</translation>
    </message>
    <message>
        <source>Different weight update</source>
        <translation>权重更新不同</translation>
    </message>
    <message>
        <source>Missing gradient</source>
        <translation>缺少梯度</translation>
    </message>
    <message>
        <source>Different parameter sharing</source>
        <translation>参数共享不同</translation>
    </message>
    <message>
        <source>One-sided gradient clipping</source>
        <translation>单侧梯度裁剪</translation>
    </message>
    <message>
        <source>Different random numbers</source>
        <translation>随机数不同</translation>
    </message>
    <message>
        <source>Reduced-precision mode</source>
        <translation>低精度模式</translation>
    </message>
    <message>
        <source>Different configuration</source>
        <translation>配置不同</translation>
    </message>
    <message>
        <source>Missing tensor</source>
        <translation>缺少张量</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>重计算</translation>
    </message>
    <message>
        <source>no reference function</source>
        <translation>没有参考函数</translation>
    </message>
    <message>
        <source>unsupported arguments</source>
        <translation>不支持的参数</translation>
    </message>
    <message>
        <source>missing or unreadable tensor</source>
        <translation>张量缺失或不可读</translation>
    </message>
    <message>
        <source>random or uninitialized result</source>
        <translation>随机或未初始化的结果</translation>
    </message>
    <message>
        <source>operands exceed the memory limit</source>
        <translation>操作数超出内存上限</translation>
    </message>
    <message>
        <source>other ranks are missing</source>
        <translation>缺少其他 rank</translation>
    </message>
    <message>
        <source>Loss</source>
        <translation>损失</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Gradient norm</source>
        <translation>梯度范数</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>infinite</source>
        <translation>无穷大</translation>
    </message>
    <message>
        <source>Compared as a pipeline stage that starts at layer %1 of the checkpoint.</source>
        <translation>已作为从检查点第 %1 层开始的流水线阶段进行比对。</translation>
    </message>
    <message>
        <source>A wrong update that moves a weight by less than %1 of its value may not show.</source>
        <translation>使权重变化小于其值的 %1 的错误更新可能无法被发现。</translation>
    </message>
    <message>
        <source>Wrote %1 %{file|files} to %2</source>
        <translation>已向 %2 写入 %1 个文件</translation>
    </message>
    <message>
        <source>A tokenizer.json, which gives the text of generated tokens.</source>
        <translation>tokenizer.json，用于显示生成的 token 的文本。</translation>
    </message>
    <message>
        <source>acc_check takes the dump.json of one step and rank, but found %1 %{dump|dumps}.</source>
        <translation>acc_check 只接受一个 step 和 rank 的 dump.json，但找到了 %1 个 dump。</translation>
    </message>
    <message>
        <source>Start in overview, tree, graph, table, tensor, ranks, trends or problems.</source>
        <translation>启动时显示 overview、tree、graph、table、tensor、ranks、trends 或 problems 视图。</translation>
    </message>
    <message>
        <source>%1 more %{entry|entries} matched nothing.</source>
        <translation>另有 %1 个条目没有匹配项。</translation>
    </message>
    <message>
        <source>The argument %2 of %1 differs by %3, and is probably a slice of the parameter %4.</source>
        <translation>%1 的入参 %2 相差 %3，它很可能是参数 %4 的切片。</translation>
    </message>
    <message>
        <source>Check how this parameter is loaded and ordered, and the indices that select the slice.</source>
        <translation>请检查该参数的加载方式与排列顺序，以及选取切片的索引。</translation>
    </message>
    <message>
        <source>%1 breaks a tie differently for %2 of %3 %{token|tokens}.</source>
        <translation>%1 对 %3 个 token 中的 %2 个在分数并列时作了不同的选择。</translation>
    </message>
    <message>
        <source>%1 selects other indices for %2 of %3 %{token|tokens}, whose scores are not tied.</source>
        <translation>%1 对 %3 个 token 中的 %2 个选出了不同的索引，而这些 token 的得分并非并列。</translation>
    </message>
    <message>
        <source>%1 receives %2 in %3, the bench in %4, and its result has a relative error of %5.</source>
        <translation>%1 收到的 %2 为 %3，标杆侧为 %4，其结果的相对误差为 %5。</translation>
    </message>
    <message>
        <source>Pass the same dtype on both sides, and compare again.</source>
        <translation>请在两侧传入相同的数据类型后重新比对。</translation>
    </message>
    <message>
        <source>%1 has a relative error of %2, although the calls before it agree.</source>
        <translation>%1 的相对误差为 %2，而此前的调用均一致。</translation>
    </message>
    <message>
        <source>The kernel may have written to a temporary copy. Make the operand contiguous, or use the out-of-place operator.</source>
        <translation>算子可能写入了临时副本。请将操作数转为连续张量，或改用非原地算子。</translation>
    </message>
    <message>
        <source>Check the code between this value and the one saved before it.</source>
        <translation>请检查该值与上一个保存值之间的代码。</translation>
    </message>
    <message>
        <source>Check what else writes this gradient: zero_grad(), accumulation over micro-batches, hooks and tied parameters.</source>
        <translation>请检查还有什么会写入该梯度：zero_grad()、微批次累加、钩子和共享参数。</translation>
    </message>
    <message>
        <source>Statistics do not show whether an operand is transposed or permuted. Dump this call with the task &quot;tensor&quot; to check its operands and its kernel.</source>
        <translation>统计量无法反映操作数是否被转置或重排。请用 &quot;tensor&quot; 任务 dump 该调用，以检查其操作数和算子实现。</translation>
    </message>
    <message>
        <source>The relative error of %1 is %2.</source>
        <translation>%1 的相对误差为 %2。</translation>
    </message>
    <message>
        <source>%1 of the %2 %{element|elements} of %3 %{1:differs|differ}.</source>
        <translation>%3 的 %2 个元素中有 %1 个不同。</translation>
    </message>
    <message>
        <source>The largest magnitude rises from %1 to %2 over %3 %{call|calls}, and in %4 %{call|calls} of %5 most of all.</source>
        <translation>最大幅值在 %3 次调用中从 %1 升至 %2，其中 %5 的 %4 次调用增幅最大。</translation>
    </message>
    <message>
        <source>The first %2 is produced by %1, from finite inputs.</source>
        <translation>第一个 %2 产生于 %1，其输入均为有限值。</translation>
    </message>
    <message>
        <source>Its largest input is %1, and the maximum of %2 is %3.</source>
        <translation>其最大输入为 %1，而 %2 的上限是 %3。</translation>
    </message>
    <message>
        <source>The norm grows more than a hundredfold, and stays finite, in %1 %{call|calls}. The first is %2.</source>
        <translation>有 %1 次调用的范数增大了一百倍以上，但仍为有限值。第一次是 %2。</translation>
    </message>
    <message>
        <source>Only %1 %{call|calls} could be recomputed; %2 %{lacks|lack} an input or a result. Dump with data_mode &quot;all&quot;.</source>
        <translation>只有 %1 个调用可以重算；%2 个缺少输入或结果。请用 data_mode“all”进行 dump。</translation>
    </message>
    <message>
        <source>Error arrives in %1, and its sender is unknown: no corresponding call was compared on %2.</source>
        <translation>误差在 %1 处传入，发送方未知：%2 上没有比对过对应的调用。</translation>
    </message>
    <message>
        <source>Dump and compare %1 too.</source>
        <translation>请同时 dump 并比对 %1。</translation>
    </message>
    <message>
        <source>--rank_size is %1, but the step has dumps of %2 %{rank|ranks}.</source>
        <translation>--rank_size 为 %1，但该 step 有 %2 个 rank 的 dump。</translation>
    </message>
    <message>
        <source>The step has dumps of %1 %{rank|ranks}, which is not a multiple of %2, the product of --tp, --cp, --ep and --pp.</source>
        <translation>该 step 有 %1 个 rank 的 dump，不是 --tp、--cp、--ep 与 --pp 之积 %2 的倍数。</translation>
    </message>
    <message>
        <source>The tensor is sharded over ranks %1, and the dumps do not show which shard is wrong.</source>
        <translation>该张量切分在 rank %1 上，dump 无法表明哪一部分有误。</translation>
    </message>
    <message>
        <source>The tensor is sharded over ranks %1. Its wrong elements are on %2.</source>
        <translation>该张量切分在 rank %1 上，有误的元素在 %2。</translation>
    </message>
    <message>
        <source>The tensor is sharded over ranks %1. Values outside the bench&apos;s range are on %2.</source>
        <translation>该张量切分在 rank %1 上，%2 含有超出标杆范围的值。</translation>
    </message>
    <message>
        <source>The tensor is sharded over ranks %1. The most likely source is on %2, with low confidence.</source>
        <translation>该张量切分在 rank %1 上，%2 最可能是来源，但证据不足。</translation>
    </message>
    <message>
        <source>The weight %1 on rank %2 should equal its replica on %3, and does not.</source>
        <translation>rank %2 上的权重 %1 应与 %3 上的副本相同，但实际不同。</translation>
    </message>
    <message>
        <source>%1 returns different results on rank %2 and %3.</source>
        <translation>%1 在 rank %2 上的结果与 %3 不同。</translation>
    </message>
    <message>
        <source>%1, in %2</source>
        <translation>%2 的 %1</translation>
    </message>
    <message>
        <source>It propagates to %1.</source>
        <translation>它扩散到 %1。</translation>
    </message>
    <message>
        <source>The same cause affects %1.</source>
        <translation>同一原因影响 %1。</translation>
    </message>
    <message>
        <source>In step %1 the median parameter&apos;s gradient norm equals the bench&apos;s.</source>
        <translation>在 step %1，各参数梯度范数差异的中位数为 0。</translation>
    </message>
    <message>
        <source>This is the median over %1 %{parameter|parameters}; rounding explains a difference of up to %2.</source>
        <translation>这是 %1 个参数的中位数；舍入最多可解释 %2 的差异。</translation>
    </message>
    <message>
        <source>This value depends on how the run batches its tokens.</source>
        <translation>此值取决于该运行如何对 token 分批。</translation>
    </message>
    <message>
        <source>The same tokens of both runs are compared.</source>
        <translation>比对的是两次运行中相同的 token。</translation>
    </message>
    <message>
        <source>Too little was paired: %1 of the target&apos;s %2 %{node|nodes}, with %3 on the bench.</source>
        <translation>配对太少：待测侧 %2 个节点中只有 %1 个，标杆侧有 %3 个节点。</translation>
    </message>
    <message>
        <source>Only %1 of %2 %{tensor|tensors} could be compared.</source>
        <translation>%2 个张量中只有 %1 个可以比对。</translation>
    </message>
    <message>
        <source>The bench ends early: the target&apos;s last %{1:node was|%1 nodes were} not compared.</source>
        <translation>标杆侧提前结束：待测侧最后 %1 个节点未比对。</translation>
    </message>
    <message>
        <source>The target ends early: the bench&apos;s last %{1:node was|%1 nodes were} not compared.</source>
        <translation>待测侧提前结束：标杆侧最后 %1 个节点未比对。</translation>
    </message>
    <message>
        <source>The generated tokens differ, so the later calls that read them could not be compared. Give both runs the same sequences.</source>
        <translation>生成的 token 不同，因此无法比对之后读取它们的调用。请让两次运行使用相同的序列。</translation>
    </message>
    <message>
        <source>The runs generated different tokens, so their inputs differ here.</source>
        <translation>两次运行生成了不同的 token，因此此处的输入不同。</translation>
    </message>
    <message>
        <source>Generated token %1 differs. %2</source>
        <translation>生成的 token %1 不同。%2</translation>
    </message>
    <message>
        <source>Generated token %1 is %2, and %3 in the bench. %4</source>
        <translation>生成的 token %1 为 %2，标杆为 %3。%4</translation>
    </message>
    <message>
        <source>The logits of generated token %1 in sequence %2 differ by %3, although the earlier tokens of that sequence agree.</source>
        <translation>序列 %2 中生成的 token %1 的 logits 相差 %3，而该序列此前的 token 一致。</translation>
    </message>
    <message>
        <source>Dump this sequence as a batch of one, to locate the origin.</source>
        <translation>请单独 dump 该序列，以定位源头。</translation>
    </message>
    <message>
        <source>The runs read different prompts.</source>
        <translation>两次运行读取的提示词不同。</translation>
    </message>
    <message>
        <source>The runs already differ beyond rounding at %1.</source>
        <translation>两次运行在 %1 处的差异已超出舍入误差。</translation>
    </message>
    <message>
        <source>The logits of this sequence differ beyond rounding.</source>
        <translation>该序列的 logits 差异超出舍入误差。</translation>
    </message>
    <message>
        <source>Both runs select the same token, but their next steps read others.</source>
        <translation>两次运行选出了相同的 token，但下一步读取的 token 不同。</translation>
    </message>
    <message>
        <source>One run samples, and the other selects the top token.</source>
        <translation>一次运行使用采样，另一次选择得分最高的 token。</translation>
    </message>
    <message>
        <source>The logits agree within rounding, and the runs draw different random samples from them.</source>
        <translation>logits 在舍入误差内一致，但两次运行从中抽取了不同的随机样本。</translation>
    </message>
    <message>
        <source>The margin between the two tokens, %1, is within the measured logit error of %2.</source>
        <translation>两个 token 的分差为 %1，在实测的 logit 误差 %2 之内。</translation>
    </message>
    <message>
        <source>The margin between the two tokens, %1, exceeds the measured logit error of %2.</source>
        <translation>两个 token 的分差为 %1，超出了实测的 logit 误差 %2。</translation>
    </message>
    <message>
        <source>A run selects a token that lacks the top score.</source>
        <translation>有一次运行选出的 token 并非得分最高。</translation>
    </message>
    <message>
        <source>The logits agree, so the sampler, which the dumps do not record, selects different tokens.</source>
        <translation>logits 一致，因此是 dump 未记录的采样器选出了不同的 token。</translation>
    </message>
    <message>
        <source>The logits agree within rounding, but the dumps do not show how the token is selected. Dump greedy decoding with the task &quot;tensor&quot; at level &quot;mix&quot;.</source>
        <translation>logits 在舍入误差内一致，但 dump 未显示 token 是如何选出的。请使用贪心解码，以“tensor”任务和“mix”级别 dump。</translation>
    </message>
    <message>
        <source>The logits agree within rounding, so it may be a tie, but statistics do not show the margin. Dump with the task &quot;tensor&quot;.</source>
        <translation>logits 在舍入误差内一致，可能是分数并列，但统计量无法显示分差。请以“tensor”任务 dump。</translation>
    </message>
    <message>
        <source>Sequence: %1.</source>
        <translation>序列：%1。</translation>
    </message>
    <message>
        <source>Compare with greedy decoding: different devices draw different random numbers even from one seed.</source>
        <translation>请使用贪心解码进行比对：即使种子相同，不同设备产生的随机数也不同。</translation>
    </message>
    <message>
        <source>Check the logits processors, the selection, and the code that passes the token to the next step.</source>
        <translation>请检查 logits 处理器、token 的选择，以及把 token 传给下一步的代码。</translation>
    </message>
    <message>
        <source>No compared token differs, but the target generates %1 and the bench %2.</source>
        <translation>已比对的 token 均一致，但待测生成了 %1 个，标杆生成了 %2 个。</translation>
    </message>
    <message>
        <source>The runs agree within rounding up to a tie, after which they read different tokens. %1</source>
        <translation>两次运行在出现分数并列之前均在舍入误差内一致，之后读取的 token 不同。%1</translation>
    </message>
    <message>
        <source>%1: %2 reads position %3 in %4, and the bench reads %5.</source>
        <translation>%1：%2 在 %4 中读取的位置为 %3，标杆为 %5。</translation>
    </message>
    <message>
        <source>One run increments this input by 1 in every step, so it does not depend on the generated tokens.</source>
        <translation>其中一次运行每一步都把该输入加 1，因此它与生成的 token 无关。</translation>
    </message>
    <message>
        <source>Check how each decode step computes its positions.</source>
        <translation>请检查每个解码步如何计算位置。</translation>
    </message>
    <message>
        <source>the bench has NaN or infinity in %1 of %2 %{element|elements} where the result has none, first at %3</source>
        <translation>标杆侧 %2 个元素中有 %1 个是 NaN 或无穷而结果中不是，第一个在 %3</translation>
    </message>
    <message>
        <source>the result has NaN or infinity unlike the bench&apos;s in %1 of %2 %{element|elements}, first at %3</source>
        <translation>结果的 %2 个元素中有 %1 个是与标杆侧不同的 NaN 或无穷，第一个在 %3</translation>
    </message>
    <message>
        <source>the result is clamped to %1 in %2 %{element|elements}</source>
        <translation>结果有 %2 个元素被截断在 %1</translation>
    </message>
    <message>
        <source>the bench is clamped to %1 in %2 %{element|elements}, and the result is not</source>
        <translation>标杆侧有 %2 个元素被截断在 %1，而结果没有</translation>
    </message>
    <message>
        <source>%1 of %2 %{row|rows}, starting with row %3</source>
        <translation>%2 行中从第 %3 行起的 %1 行</translation>
    </message>
    <message>
        <source>the result keeps only %1 mantissa %{bit|bits}</source>
        <translation>结果只保留了 %1 位尾数</translation>
    </message>
    <message>
        <source>the error is that of arithmetic with about %1 mantissa %{bit|bits}</source>
        <translation>误差相当于约 %1 位尾数的运算</translation>
    </message>
    <message>
        <source>Only %{1:the first row was|the first %1 rows were} written, so the padding after %{1:it|them} is not evaluated.</source>
        <translation>只写入了前 %1 行，其后的填充不参与判定。</translation>
    </message>
    <message>
        <source>Of its %1 %{element|elements} %2 %{differs|differ}; %3 %{is|are} NaN or infinite on the target and %4 on the bench.</source>
        <translation>其 %1 个元素中有 %2 个不同；待测侧有 %3 个、标杆侧有 %4 个是 NaN 或无穷。</translation>
    </message>
    <message>
        <source>%1 of %2 %{pair|pairs} of tensors could not be read, so only %{1:its|their} statistics are compared. The first is %3</source>
        <translation>%2 对张量中有 %1 对无法读取，只比对了它们的统计量。第一个是 %3</translation>
    </message>
    <message>
        <source>%1 %{tensor|tensors} of the checkpoint, such as %2, %{1:is|are} not in the dump and %{1:was|were} not compared.</source>
        <translation>检查点中有 %1 个张量（如 %2）不在 dump 中，未比对。</translation>
    </message>
    <message>
        <source>%1 %{tensor|tensors} of training state, such as %2, %{1:is|are} on one side only and %{1:was|were} not compared.</source>
        <translation>有 %1 个训练状态张量（如 %2）只存在于一侧，未比对。</translation>
    </message>
    <message>
        <source>%1 derived %{buffer|buffers}, such as %2, %{1:is|are} on one side only and %{1:was|were} not compared.</source>
        <translation>有 %1 个派生缓冲区（如 %2）只存在于一侧，未比对。</translation>
    </message>
    <message>
        <source>The first %{1:row agrees|%1 rows agree}, and the rest is vocabulary padding.</source>
        <translation>前 %1 行一致，其余为词表填充。</translation>
    </message>
    <message>
        <source>%1 of %2 %{element|elements} %{1:differs|differ}. The relative L2 error is %3, and the cosine %4.</source>
        <translation>%2 个元素中有 %1 个不同。相对 L2 误差为 %3，余弦相似度为 %4。</translation>
    </message>
    <message>
        <source>%1 interleaves its parts in %2 %{group|groups}; the expected number is %3.</source>
        <translation>%1 将各部分按 %2 组交错排列；应为 %3 组。</translation>
    </message>
    <message>
        <source>msprobe skipped %1 of %2 %{row|rows}.</source>
        <translation>msprobe 跳过了 %2 行中的 %1 行。</translation>
    </message>
    <message>
        <source>%1 %{setting differs, and it is not|settings differ, and none of them is} known to affect numerics.</source>
        <translation>有 %1 项设置不同，但均未知会影响数值。</translation>
    </message>
    <message>
        <source>No single call accounts for the error. Follow the relative error back from this node to where it first rises.</source>
        <translation>没有哪一个调用能单独解释该误差。请从该节点向前追溯相对误差，找到它最初上升的位置。</translation>
    </message>
    <message>
        <source>its last %{1:element is|%1 elements are} zero</source>
        <translation>它的最后 %1 个元素为零</translation>
    </message>
    <message>
        <source>its operands were rounded to %1 mantissa %{bit|bits}</source>
        <translation>其操作数被舍入为 %1 位尾数</translation>
    </message>
    <message>
        <source>it is rounded to %1 mantissa %{bit|bits}</source>
        <translation>它被舍入为 %1 位尾数</translation>
    </message>
    <message>
        <source>only %1 of %2 elements %{1:is|are} wrong, between the flat indices %3 and %4</source>
        <translation>%2 个元素中只有 %1 个出错，位于一维索引 %3 与 %4 之间</translation>
    </message>
    <message>
        <source>the error is unbiased, like that of rounding to about %1 mantissa %{bit|bits}</source>
        <translation>误差无偏，类似于舍入到约 %1 位尾数</translation>
    </message>
    <message>
        <source>Nothing spikes or turns NaN in the %1 %{step|steps} from %2 to %3.</source>
        <translation>从 %2 到 %3 的 %1 个 step 中没有突增或 NaN。</translation>
    </message>
    <message>
        <source>The runs agree over the %1 %{step|steps} compared.</source>
        <translation>在比对的 %1 个 step 中，两次运行保持一致。</translation>
    </message>
    <message>
        <source>The bench lacks %1 of the target&apos;s steps, so %{it was|they were} not compared. --step selects steps.</source>
        <translation>标杆侧缺少待测侧的 %1 个 step，这些 step 未比对。可用 --step 选择 step。</translation>
    </message>
    <message>
        <source>The target lacks %1 of the bench&apos;s steps, so %{it was|they were} not compared. --step selects steps.</source>
        <translation>待测缺少标杆的 %1 个 step，因此未比对。可用 --step 选择 step。</translation>
    </message>
    <message>
        <source>A dump ends before the logits of its last pass.</source>
        <translation>有一个 dump 在最后一次前向得到 logits 之前就结束了。</translation>
    </message>
    <message>
        <source>The runs batch their tokens differently, and statistics cannot compare single tokens. Dump both with the task &quot;tensor&quot;.</source>
        <translation>两次运行对 token 的分批方式不同，而统计量无法比对单个 token。请对两侧都使用任务 &quot;tensor&quot; 进行 dump。</translation>
    </message>
    <message>
        <source>%1 of the target&apos;s tokens and %2 of the bench&apos;s are not in the other run, so they were not compared.</source>
        <translation>待测侧有 %1 个、标杆侧有 %2 个 token 不在另一次运行中，因此未作比对。</translation>
    </message>
    <message>
        <source>The last micro-batches have no token in common, so the accumulated gradients were not compared.</source>
        <translation>两侧最后的微批次没有相同的 token，因此未比对累积的梯度。</translation>
    </message>
    <message>
        <source>The position ids of a sequence differ by a constant. A rotary embedding cancels that, and a learned one does not.</source>
        <translation>某个序列的位置 id 相差一个常数。旋转位置编码会抵消这一差异，可学习的位置编码则不会。</translation>
    </message>
    <message>
        <source>Token %1 of sequence %2 has the position id %3, and on the bench %4.</source>
        <translation>序列 %2 的第 %1 个 token 的位置 id 为 %3，标杆侧为 %4。</translation>
    </message>
    <message>
        <source>Check how the loss is normalized. Divide each micro-batch&apos;s sum by the number of labels in the whole batch.</source>
        <translation>请检查损失的归一化方式。应将每个微批次的损失之和除以整个批次的标签数。</translation>
    </message>
    <message>
        <source>Check which tokens each token can read: the mask, its alignment with a cache, and the boundaries of packed sequences. These depend on the batching, so they were not compared.</source>
        <translation>请检查每个 token 能读取哪些 token：掩码、掩码与缓存的对齐方式，以及打包序列的边界。它们取决于分批方式，因此未作比对。</translation>
    </message>
    <message>
        <source>This tensor holds cached tokens. Check where earlier passes write to the cache, and which slots this pass reads.</source>
        <translation>此张量含有缓存的 token。请检查之前的前向写入缓存的位置，以及本次前向读取的槽位。</translation>
    </message>
    <message>
        <source>The statistics of all passes were combined, so the error may arise in an earlier pass of this call.</source>
        <translation>各次前向的统计量已合并，因此误差也可能产生于此调用更早的一次前向。</translation>
    </message>
    <message>
        <source>The map of %1 layers and %2 tokens exceeds the limit of %3 cells.</source>
        <translation>%1 层、%2 个 token 的图超出了 %3 个单元格的上限。</translation>
    </message>
    <message>
        <source>The parameter groups differ: the target&apos;s value applies to %1 of %2 %{element|elements}, the bench&apos;s to %3 of %4.</source>
        <translation>参数组不同：待测的值作用于 %2 个元素中的 %1 个，标杆的值作用于 %4 个中的 %3 个。</translation>
    </message>
    <message>
        <source>Token %1: logit %2, bench %3.</source>
        <translation>Token %1：logit 为 %2，标杆为 %3。</translation>
    </message>
    <message>
        <source>Nodes that the overview links to</source>
        <translation>概览所链接的节点</translation>
    </message>
    <message>
        <source>Tree</source>
        <translation>树</translation>
    </message>
    <message>
        <source>Tree of %1</source>
        <translation>%1 的树</translation>
    </message>
    <message>
        <source>Findings in detail</source>
        <translation>发现详情</translation>
    </message>
    <message>
        <source>Sensitivity</source>
        <translation>灵敏度</translation>
    </message>
    <message>
        <source>Scope</source>
        <translation>范围</translation>
    </message>
    <message>
        <source>Generation</source>
        <translation>生成</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>Token</translation>
    </message>
    <message>
        <source>Candidate</source>
        <translation>候选</translation>
    </message>
    <message>
        <source>Target logit</source>
        <translation>待测 logit</translation>
    </message>
    <message>
        <source>Bench logit</source>
        <translation>标杆 logit</translation>
    </message>
    <message>
        <source>Selected by</source>
        <translation>选中方</translation>
    </message>
    <message>
        <source>%1; relative error %2</source>
        <translation>%1；相对误差 %2</translation>
    </message>
    <message>
        <source>Outputs</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>Gradients</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>Layer</source>
        <translation>层</translation>
    </message>
    <message>
        <source>by layer</source>
        <translation>按层</translation>
    </message>
    <message>
        <source>by layer in %1</source>
        <translation>按层（%1）</translation>
    </message>
    <message>
        <source>Layers</source>
        <translation>各层</translation>
    </message>
    <message>
        <source>relative error on the worst rank</source>
        <translation>最差 rank 的相对误差</translation>
    </message>
    <message>
        <source>relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>Output error</source>
        <translation>输出误差</translation>
    </message>
    <message>
        <source>Tolerance</source>
        <translation>容差</translation>
    </message>
    <message>
        <source>norm</source>
        <translation>范数</translation>
    </message>
    <message>
        <source>Finite</source>
        <translation>数值有限</translation>
    </message>
    <message>
        <source>median error</source>
        <translation>误差中位数</translation>
    </message>
    <message>
        <source>estimated error</source>
        <translation>估计误差</translation>
    </message>
    <message>
        <source>median update error %1</source>
        <translation>更新量误差的中位数 %1</translation>
    </message>
    <message>
        <source>Top-1 agreement</source>
        <translation>Top-1 一致率</translation>
    </message>
    <message>
        <source>of the output&apos;s positions</source>
        <translation>按输出的位置统计</translation>
    </message>
    <message>
        <source>Same predictions</source>
        <translation>预测相同</translation>
    </message>
    <message>
        <source>Some predictions differ</source>
        <translation>部分预测不同</translation>
    </message>
    <message>
        <source>Weight update</source>
        <translation>权重更新量</translation>
    </message>
    <message>
        <source>since the previous dumped step</source>
        <translation>自上一个已 dump 的 step 起</translation>
    </message>
    <message>
        <source>Differs</source>
        <translation>不一致</translation>
    </message>
    <message>
        <source>Not compared</source>
        <translation>未比对</translation>
    </message>
    <message>
        <source>Within the limit of %1</source>
        <translation>在限值 %1 之内</translation>
    </message>
    <message>
        <source>Above the limit of %1</source>
        <translation>超出限值 %1</translation>
    </message>
    <message>
        <source>rules: %1</source>
        <translation>规则：%1</translation>
    </message>
    <message>
        <source>%1 ranks</source>
        <translation>%1 个 rank</translation>
    </message>
    <message>
        <source>%1 steps</source>
        <translation>%1 个 step</translation>
    </message>
    <message>
        <source>Nodes paired</source>
        <translation>已配对的节点</translation>
    </message>
    <message>
        <source>Entries paired</source>
        <translation>已配对的条目</translation>
    </message>
    <message>
        <source>Tensors compared</source>
        <translation>已比对的张量</translation>
    </message>
    <message>
        <source>Measured element by element</source>
        <translation>逐元素比对的张量</translation>
    </message>
    <message>
        <source>Entries</source>
        <translation>条目</translation>
    </message>
    <message>
        <source>Tensors</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>API calls recomputed</source>
        <translation>已重算的 API 调用</translation>
    </message>
    <message>
        <source>Modules recomputed</source>
        <translation>已重算的模块</translation>
    </message>
    <message>
        <source>%1 of %2</source>
        <translation>%1 / %2</translation>
    </message>
    <message>
        <source>No fault found</source>
        <translation>未发现故障</translation>
    </message>
    <message>
        <source>Fault found</source>
        <translation>发现故障</translation>
    </message>
    <message>
        <source>by step</source>
        <translation>按 step</translation>
    </message>
    <message>
        <source>mean of each step</source>
        <translation>每个 step 的均值</translation>
    </message>
    <message>
        <source>steps %1–%2</source>
        <translation>step %1–%2</translation>
    </message>
    <message>
        <source>ranks %1–%2</source>
        <translation>rank %1–%2</translation>
    </message>
    <message>
        <source>Steps and ranks</source>
        <translation>Step 与 rank</translation>
    </message>
    <message>
        <source>by rank</source>
        <translation>按 rank</translation>
    </message>
    <message>
        <source>largest error %1</source>
        <translation>最大误差（%1）</translation>
    </message>
    <message>
        <source>Log-probability difference</source>
        <translation>对数概率差</translation>
    </message>
    <message>
        <source>by token position</source>
        <translation>按 token 位置</translation>
    </message>
    <message>
        <source>Target minus bench</source>
        <translation>待测减标杆</translation>
    </message>
    <message>
        <source>sequence %1, position %2</source>
        <translation>序列 %1，位置 %2</translation>
    </message>
    <message>
        <source>Next token %1: log-probability %2, bench %3</source>
        <translation>下一个 token %1：对数概率 %2，标杆 %3</translation>
    </message>
    <message>
        <source>Log-probability</source>
        <translation>对数概率</translation>
    </message>
    <message>
        <source>mean difference</source>
        <translation>平均差</translation>
    </message>
    <message>
        <source>at most %1 over %2 %{token|tokens}</source>
        <translation>%2 个 token 中最大为 %1</translation>
    </message>
    <message>
        <source>The weights agree in %1.</source>
        <translation>权重在 %1 一致。</translation>
    </message>
    <message>
        <source>The weights differ in %1.</source>
        <translation>权重在 %1 不一致。</translation>
    </message>
    <message>
        <source>The weights could not be checked in %1.</source>
        <translation>无法检查 %1 的权重。</translation>
    </message>
    <message>
        <source>The target has %1 %{node|nodes} and %2 %{tensor|tensors}. There is no bench data to compare them with.</source>
        <translation>待测侧有 %1 个节点和 %2 个张量，没有可比对的标杆数据。</translation>
    </message>
    <message>
        <source>Paired %1 of the target&apos;s %2 %{node|nodes}; the bench has %3.</source>
        <translation>待测侧 %2 个节点中已配对 %1 个；标杆侧有 %3 个。</translation>
    </message>
    <message>
        <source>Compared %1 of %2 %{tensor|tensors}, none of them element by element.</source>
        <translation>%2 个张量中已比对 %1 个，均未逐元素比对。</translation>
    </message>
    <message>
        <source>Compared %1 of %2 %{tensor|tensors}, %3 of them element by element.</source>
        <translation>%2 个张量中已比对 %1 个，其中 %3 个为逐元素比对。</translation>
    </message>
    <message>
        <source>Recomputed %3 module %{record|records} in float64.</source>
        <translation>已用 float64 重算 %3 条模块记录。</translation>
    </message>
    <message>
        <source>Recomputed %1 of %2 API %{call|calls} and %3 module %{record|records} in float64.</source>
        <translation>已用 float64 重算 %2 个 API 调用中的 %1 个，以及 %3 条模块记录。</translation>
    </message>
    <message>
        <source>Not recomputed: %1, and %2 more %{operator|operators}.</source>
        <translation>未重算：%1，以及另外 %2 个算子。</translation>
    </message>
    <message>
        <source>This workbook (%1)</source>
        <translation>本工作簿（%1）</translation>
    </message>
    <message>
        <source>%1. %2</source>
        <translation>%1。%2</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
    <message>
        <source>This is an archive: extract it first. Only a zip file from msprobe&apos;s config_check, which has &quot;env&quot; or &quot;pip&quot;, is read directly.</source>
        <translation>这是压缩包，请先解压。只有 msprobe 的 config_check 生成的 zip 文件（含 &quot;env&quot; 或 &quot;pip&quot;）可以直接读取。</translation>
    </message>
    <message>
        <source>%1 environment %{variable or hyperparameter|variables and hyperparameters} may be confidential, so %{it is|they are} neither shown nor compared.</source>
        <translation>有 %1 个环境变量和超参数可能涉密，因此既不显示也不比对。</translation>
    </message>
    <message>
        <source>The content has %1 %{byte|bytes}, and the limit is %2.</source>
        <translation>内容有 %1 字节，上限为 %2。</translation>
    </message>
    <message>
        <source>File is truncated: expected at least %1 %{byte|bytes}, found %2.</source>
        <translation>文件被截断：应至少有 %1 字节，实际为 %2。</translation>
    </message>
    <message>
        <source>This is an archive: extract it first.</source>
        <translation>这是压缩包，请先解压。</translation>
    </message>
    <message>
        <source>Expected %1 %{shard|shards}, found %2.</source>
        <translation>应有 %1 个分片，实际为 %2。</translation>
    </message>
    <message>
        <source>The safetensors header is corrupt: its length reads %1 %{byte|bytes}.</source>
        <translation>safetensors 文件头已损坏：其长度为 %1 字节。</translation>
    </message>
    <message>
        <source>A pickled NumPy array is not read. Save it as a tensor, or with numpy.savez.</source>
        <translation>不读取 pickle 中的 NumPy 数组。请将其保存为张量，或使用 numpy.savez 保存。</translation>
    </message>
    <message>
        <source>Invalid token id: expected an integer from 0 to %1.</source>
        <translation>token ID 无效：应为 0 到 %1 的整数。</translation>
    </message>
    <message>
        <source>The file has no tokens under &quot;model.vocab&quot;, so it is no tokenizer.json.</source>
        <translation>文件的“model.vocab”下没有 token，因此它不是 tokenizer.json。</translation>
    </message>
    <message>
        <source>Tie</source>
        <translation>分数并列</translation>
    </message>
    <message>
        <source>Sampling difference</source>
        <translation>采样差异</translation>
    </message>
    <message>
        <source>Fault</source>
        <translation>故障</translation>
    </message>
    <message>
        <source>Different prompts</source>
        <translation>提示词不同</translation>
    </message>
    <message>
        <source>Undetermined cause</source>
        <translation>原因未定</translation>
    </message>
    <message>
        <source>Prefill</source>
        <translation>预填充</translation>
    </message>
    <message>
        <source>Decode step %1</source>
        <translation>解码步 %1</translation>
    </message>
    <message>
        <source>Generated token %1 is the first that differs.</source>
        <translation>生成的 token %1 是首个不同的 token。</translation>
    </message>
    <message>
        <source>Generated token %1 of sequence %2 is the first that differs.</source>
        <translation>序列 %2 生成的 token %1 是首个不同的 token。</translation>
    </message>
    <message>
        <source>Generated tokens, none of them compared: %1 in the target, %2 in the bench.</source>
        <translation>生成的 token 均未比对：待测 %1 个，标杆 %2 个。</translation>
    </message>
    <message>
        <source>As far as statistics show, all %1 generated tokens agree.</source>
        <translation>就统计量而言，生成的 %1 个 token 全部一致。</translation>
    </message>
    <message>
        <source>All %1 generated tokens agree.</source>
        <translation>生成的 %1 个 token 全部一致。</translation>
    </message>
    <message>
        <source>%{2:rank|ranks} %1</source>
        <translation>rank %1</translation>
    </message>
    <message>
        <source>%{2:step|steps} %1</source>
        <translation>step %1</translation>
    </message>
    <message>
        <source>one pass</source>
        <translation>一次前向</translation>
    </message>
    <message>
        <source>%1 passes with a cache</source>
        <translation>%1 次前向，使用缓存</translation>
    </message>
    <message>
        <source>%1 passes</source>
        <translation>%1 次前向</translation>
    </message>
    <message>
        <source>%1, packed</source>
        <translation>%1，打包</translation>
    </message>
    <message>
        <source>%1, padded</source>
        <translation>%1，填充</translation>
    </message>
    <message>
        <source>The runs batch their tokens differently (target: %1; bench: %2).</source>
        <translation>两次运行对 token 的分批方式不同（待测侧：%1；标杆侧：%2）。</translation>
    </message>
    <message>
        <source>The log-probabilities of the next tokens are identical.</source>
        <translation>下一个 token 的对数概率完全相同。</translation>
    </message>
    <message>
        <source>The log-probabilities of the next tokens differ by %1 on average, and by up to %2 at position %3 of sequence %4.</source>
        <translation>下一个 token 的对数概率平均相差 %1，最大相差 %2，位于序列 %4 的位置 %3。</translation>
    </message>
    <message>
        <source>%1 later %{node inherits|nodes inherit} its error.</source>
        <translation>其后有 %1 个节点继承了它的误差。</translation>
    </message>
    <message>
        <source>Open %1, which the verdict refers to</source>
        <translation>打开结论所指的 %1</translation>
    </message>
    <message>
        <source>Named in the verdict</source>
        <translation>结论中提到的节点</translation>
    </message>
    <message>
        <source>%1: error %2</source>
        <translation>%1：误差 %2</translation>
    </message>
    <message>
        <source>Largest error: %1</source>
        <translation>最大误差：%1</translation>
    </message>
    <message>
        <source>%1 %{call|calls}</source>
        <translation>%1 个调用</translation>
    </message>
    <message>
        <source>%1 %{layer|layers}</source>
        <translation>%1 层</translation>
    </message>
    <message>
        <source>%1 %{layer|layers}, %2</source>
        <translation>%1 层，%2</translation>
    </message>
    <message>
        <source>%1 of %2 %{element|elements} %{1:differs|differ}.</source>
        <translation>%2 个元素中有 %1 个不同。</translation>
    </message>
    <message>
        <source>%1 more %{differs|differ} only beyond the 16 digits that are drawn.</source>
        <translation>另有 %1 个仅在显示的 16 位数字之后才不同。</translation>
    </message>
    <message>
        <source>%1 %{is|are} mask fill, which the plots omit.</source>
        <translation>%1 个是掩码填充值，未在图中绘制。</translation>
    </message>
    <message>
        <source>Preliminary: this page changes when every step and rank has been compared.</source>
        <translation>初步结果：所有 step 和 rank 比对完成后，本页会更新。</translation>
    </message>
    <message>
        <source>%1 more %{finding|findings}</source>
        <translation>另有 %1 个发现</translation>
    </message>
    <message>
        <source>Problems</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>%1 of %2 dumps %{1:has|have} this tensor.</source>
        <translation>%2 份 dump 中有 %1 份包含该张量。</translation>
    </message>
    <message>
        <source>%1 framework %{frame|frames}</source>
        <translation>%1 个框架栈帧</translation>
    </message>
    <message>
        <source>bench: %1</source>
        <translation>标杆：%1</translation>
    </message>
    <message>
        <source>other tokens</source>
        <translation>token 不同</translation>
    </message>
    <message>
        <source>Finding %1: The runs number their calls differently, so pass %2 to the bench.</source>
        <translation>发现 %1：两次运行的调用编号不同，请将 %2 传给标杆。</translation>
    </message>
    <message>
        <source>The reference run. Without it, the target is checked for overflow and recomputed.</source>
        <translation>参考运行。不给出时，检查待测运行的溢出并重算其调用。</translation>
    </message>
    <message>
        <source>This monitor records the optimizer&apos;s state before each update, and the other after it. So a step&apos;s state was read from the next step, and not compared without one.</source>
        <translation>此监控在每次更新之前记录优化器状态，另一个则在更新之后记录。因此每步的状态取自下一步；没有下一步时不作比对。</translation>
    </message>
    <message>
        <source>The ratio of the small-value error rates</source>
        <translation>小值域错误比值</translation>
    </message>
    <message>
        <source>The ratio of the root mean square errors</source>
        <translation>均方根误差比值</translation>
    </message>
    <message>
        <source>The ratio of the maximum relative errors</source>
        <translation>相对误差最大值比值</translation>
    </message>
    <message>
        <source>The ratio of the mean relative errors</source>
        <translation>相对误差平均值比值</translation>
    </message>
    <message>
        <source>The inf/nan error rate</source>
        <translation>inf/nan错误率</translation>
    </message>
    <message>
        <source>The relative error rate</source>
        <translation>相对误差错误率</translation>
    </message>
    <message>
        <source>The absolute error rate</source>
        <translation>绝对误差错误率</translation>
    </message>
    <message>
        <source>The binary mismatch rate</source>
        <translation>二进制一致错误率</translation>
    </message>
    <message>
        <source>The ULP error</source>
        <translation>ULP误差</translation>
    </message>
    <message>
        <source>The share of elements with a relative error below 0.001</source>
        <translation>双千指标</translation>
    </message>
    <message>
        <source>The checksums differ from %1 on, which the runs compute with different operators, so the cause can be rounding. Dump with the task &quot;tensor&quot;, or with summary_mode &quot;statistics&quot;.</source>
        <translation>校验和从 %1 起不同，而两次运行在此使用不同的算子，因此原因可能是舍入。请使用 &quot;tensor&quot; 任务或 summary_mode &quot;statistics&quot; 重新采集。</translation>
    </message>
    <message>
        <source>A sequence ends in one run only, so the runs differ here.</source>
        <translation>某个序列仅在一次运行中结束，因此两次运行在此不同。</translation>
    </message>
    <message>
        <source>No compared token differs, but the target generates %1 and the bench %2. Check the end-of-sequence ids and the length limits.</source>
        <translation>已比对的 token 均一致，但待测生成了 %1 个，标杆生成了 %2 个。请检查序列结束符 ID 和长度上限。</translation>
    </message>
    <message>
        <source>%1 differs by %2, which is a fault in a weight and can be rounding in an activation. Its name does not show which it is.</source>
        <translation>%1 相差 %2：对权重而言这是故障，对激活值而言可能是舍入。从名称无法判断它属于哪一种。</translation>
    </message>
    <message>
        <source>%1 holds %2 in this order, and the names do not show that it is the expected one.</source>
        <translation>%1 按此顺序包含 %2，从名称无法判断该顺序是否符合预期。</translation>
    </message>
    <message>
        <source>%1 concatenates its parts, which is correct only if the model has a single key head. Check num_query_groups.</source>
        <translation>%1 直接拼接了各部分，这仅在模型只有一个键头时才正确。请检查 num_query_groups。</translation>
    </message>
    <message>
        <source>%1 and %2 have one shape and pair only by their elements, so they may be exchanged. Pair them with a mapping (-dm or -cm).</source>
        <translation>%1 和 %2 形状相同，且仅凭元素配对，因此二者可能被互换。请用映射（-dm 或 -cm）为其配对。</translation>
    </message>
    <message>
        <source>Queries, keys and values are interleaved in %2 head groups in %1, so the other run&apos;s were compared in that order.</source>
        <translation>%1 中的 query、key 和 value 按 %2 个头组交错排列，因此另一次运行的对应值也按此顺序比对。</translation>
    </message>
    <message>
        <source>The setting is on one side only, and the other&apos;s default is unknown.</source>
        <translation>该设置仅在一侧给出，另一侧的默认值未知。</translation>
    </message>
    <message>
        <source>%1 %{setting is|settings are} on one side only, and can affect numerics. Give %{1:it|them} on both sides. %2</source>
        <translation>有 %1 项设置仅在一侧给出，且可能影响数值。请在两侧都给出。%2</translation>
    </message>
    <message>
        <source>At step %1, the gradients are %2 times the bench&apos;s, as with another loss scale. They were compared without that factor.</source>
        <translation>在 step %1，梯度是标杆的 %2 倍，与损失缩放系数不同的情形一致。比对时已去除该倍数。</translation>
    </message>
    <message>
        <source>At step %1, the gradients are %2 times the bench&apos;s, which is either another loss scale or a wrong average. They were compared without that factor. To decide, also monitor the optimizer&apos;s state.</source>
        <translation>在 step %1，梯度是标杆的 %2 倍，原因可能是损失缩放系数不同，也可能是求平均有误。比对时已去除该倍数。如需判定，请同时监控优化器状态。</translation>
    </message>
    <message>
        <source>Tensors in the FRACTAL_NZ format were not compared: %1.</source>
        <translation>未比对的 FRACTAL_NZ 格式张量：%1 个。</translation>
    </message>
    <message>
        <source>only the last autograd step is recorded</source>
        <translation>仅记录了最后一个 autograd 步骤</translation>
    </message>
    <message>
        <source>The runs are not identical, and a dump whose records were sorted by name does not show whether rounding explains that. Use the file as msprobe wrote it.</source>
        <translation>两次运行并非完全一致，而记录已按名称排序的 dump 无法表明差异是否源于舍入。请使用 msprobe 写出的原始文件。</translation>
    </message>
    <message>
        <source>Further nodes with the same cause: %1, the next being %2.</source>
        <translation>原因相同的其他节点：%1 个，下一个是 %2。</translation>
    </message>
    <message>
        <source>The runs scale this value differently until the gradients are accumulated.</source>
        <translation>在梯度累积完成之前，两次运行对该值的缩放不同。</translation>
    </message>
    <message>
        <source>The target&apos;s accumulated gradients are %1 times the bench&apos;s.</source>
        <translation>待测的累积梯度是标杆的 %1 倍。</translation>
    </message>
    <message>
        <source>The bench&apos;s accumulated gradients are %1 times the target&apos;s.</source>
        <translation>标杆的累积梯度是待测的 %1 倍。</translation>
    </message>
    <message>
        <source>%1 They are divided before the update, so they were compared where the optimizer reads them.</source>
        <translation>%1 这些梯度在更新前做了除法，因此在优化器读取处进行比较。</translation>
    </message>
    <message>
        <source>%1 That is a fault unless they are divided before the update, where they could not be compared. Dump both runs through optimizer.step() at level &quot;mix&quot;, with the same optimizer kernels.</source>
        <translation>%1 除非这些梯度在更新前做了除法，否则即为故障，而该处无法比较。请使用相同的优化器算子，以级别 &quot;mix&quot; 对两次运行 dump 至 optimizer.step() 结束。</translation>
    </message>
    <message>
        <source>The runs batch their tokens differently, and not all passes that this value depends on could be read.</source>
        <translation>两次运行对 token 的分批方式不同，且该值所依赖的前向或反向过程未能全部读取。</translation>
    </message>
    <message>
        <source>The runs batch their tokens differently, which can be compared only with all records in the order that msprobe wrote them in.</source>
        <translation>两次运行对 token 的分批方式不同，只有全部记录均保持 msprobe 写出的顺序时才能比较。</translation>
    </message>
</context>
<context>
    <name>driftscope::TreeModel</name>
    <message>
        <source>Level %1, expanded</source>
        <translation>第 %1 层，已展开</translation>
    </message>
    <message>
        <source>Level %1, collapsed</source>
        <translation>第 %1 层，已折叠</translation>
    </message>
</context>
<context>
    <name>driftscope::TreePane</name>
    <message>
        <source>Module tree</source>
        <translation>模块树</translation>
    </message>
</context>
<context>
    <name>driftscope::TrendPlot</name>
    <message>
        <source>The selected tensor against the step</source>
        <translation>所选张量随 step 的变化</translation>
    </message>
    <message>
        <source>%1 in the bench</source>
        <translation>标杆侧的%1</translation>
    </message>
    <message>
        <source>%1 in the target</source>
        <translation>待测侧的%1</translation>
    </message>
</context>
<context>
    <name>driftscope::TrendsPane</name>
    <message>
        <source>Open the output of msprobe&apos;s training monitor or gradient probe to see its tensors step by step.</source>
        <translation>打开 msprobe 训练监控或梯度监测的输出，即可逐 step 查看其张量。</translation>
    </message>
    <message>
        <source>Monitored tensors</source>
        <translation>监控的张量</translation>
    </message>
    <message>
        <source>Metric</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Statistic</source>
        <translation>统计量</translation>
    </message>
    <message>
        <source>Columns</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Filter tensors</source>
        <translation>筛选张量</translation>
    </message>
    <message>
        <source>All metrics</source>
        <translation>所有指标</translation>
    </message>
    <message>
        <source>By step</source>
        <translation>按 step</translation>
    </message>
    <message>
        <source>By rank</source>
        <translation>按 rank</translation>
    </message>
    <message>
        <source>Stronger colour is a larger relative difference, from 0.01% to 100%. Yellow and red are flagged.</source>
        <translation>颜色越深差距越大，范围从 0.01% 到 100%。黄色和红色为已标记。</translation>
    </message>
    <message>
        <source>Stronger colour is larger than usual for that tensor. Yellow and red are flagged.</source>
        <translation>颜色越深表示比该张量平时越大。黄色和红色为已标记。</translation>
    </message>
    <message>
        <source>No tensor matches the filter.</source>
        <translation>没有符合筛选条件的张量。</translation>
    </message>
</context>
<context>
    <name>driftscope::ValueList</name>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Target</source>
        <translation>待测</translation>
    </message>
    <message>
        <source>Bench</source>
        <translation>标杆</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>误差</translation>
    </message>
</context>
<context>
    <name>driftscope::WelcomePage</name>
    <message>
        <source>Compare dumps…</source>
        <translation>比对 dump…</translation>
    </message>
    <message>
        <source>Open the demo</source>
        <translation>打开示例</translation>
    </message>
    <message>
        <source>Or drop two dump directories, or a .drift file, on this window.</source>
        <translation>也可以将两个 dump 目录或一个 .drift 文件拖到此窗口。</translation>
    </message>
    <message>
        <source>Opening %1…</source>
        <translation>正在打开 %1…</translation>
    </message>
    <message>
        <source>Finds the operator that made two msprobe dumps diverge.</source>
        <translation>找出导致两份 msprobe dump 出现偏差的算子。</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近打开</translation>
    </message>
</context>
</TS>
