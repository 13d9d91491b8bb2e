<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>io.weir.Weir</id>
  <name>Weir</name>
  <summary>Operations console for Azure Service Bus and RabbitMQ</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Weir lets only changed records through, runs consumers in transactions, and replays dead
      letters without losing or doubling one. A simulator sets synchronous beside event-driven
      processing, and a sandbox bus lets you try it all without an account.
    </p>
  </description>
  <launchable type="desktop-id">weir.desktop</launchable>
  <provides>
    <binary>weir</binary>
    <binary>weirctl</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
