<!--
  Drives to a goal behind a wall that the robot has not yet seen. Its first path leads straight
  through the wall; each time the way turns out to be blocked it recovers and plans again.
-->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <Sequence>
      <Script code="recoveries := 0"/>
      <RecoveryNode number_of_retries="20">
        <Sequence>
          <ComputePathToPose goal="{goal}" path="{path}" error_msg="{trouble}"/>
          <FollowPath path="{path}" error_msg="{trouble}"/>
        </Sequence>
        <SubTree ID="Recover" _onSuccess="recoveries += 1"/>
      </RecoveryNode>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Recover">
    <Sequence>
      <ForceSuccess>
        <BackUp backup_dist="0.2" backup_speed="0.15"/>
      </ForceSuccess>
      <ForceSuccess>
        <Sequence name="look around">
          <Spin spin_dist="0.8"/>
          <Spin spin_dist="-1.6"/>
        </Sequence>
      </ForceSuccess>
      <Wait wait_duration="0.5"/>
    </Sequence>
  </BehaviorTree>

  <TreeNodesModel>
    <SubTree ID="Navigate">
      <input_port name="goal" default="4;0"/>
    </SubTree>
  </TreeNodesModel>
</root>
