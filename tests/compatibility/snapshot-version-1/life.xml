<root BTCPP_format="4" main_tree_to_execute="Life">
  <BehaviorTree ID="Life">
    <Sequence>
      <LoadObjectiveParameters config_file_name="parameters.yml"/>
      <LoopInt queue="7;8;9" value="{lap}">
        <SubTree ID="Lap" _autoremap="true"/>
      </LoopInt>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Lap">
    <Sleep msec="{pause}"/>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Life"><input_port name="pause" default="2000"/></SubTree>
  </TreeNodesModel>
</root>
