<!-- Drives to the north-east room of house.yaml, and plans again whenever its way is blocked. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Errand">
    <RecoveryNode number_of_retries="20">
      <Sequence>
        <ComputePathToPose goal="3.8;3.4" path="{path}"/>
        <FollowPath path="{path}"/>
      </Sequence>
      <ForceSuccess>
        <BackUp backup_dist="0.1" backup_speed="0.1"/>
      </ForceSuccess>
    </RecoveryNode>
  </BehaviorTree>
</root>
