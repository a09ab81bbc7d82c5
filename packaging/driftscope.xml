<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-driftscope">
    <comment>Driftscope comparison</comment>
    <comment xml:lang="zh_CN">Driftscope 比对结果</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="driftscope"/>
    <glob pattern="*.drift"/>
  </mime-type>
</mime-info>
